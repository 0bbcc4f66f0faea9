import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from nsad.neural.encoding import EDGE, OPEN
from nsad.neural.sequence.corruption import corrupt_flow, crop
from nsad.neural.sequence.splicing import splice
from tests.neural.cases import SIZES, encoded, spelled

any_log = given(st.lists(st.text("abcd", min_size=1, max_size=9), min_size=1), st.integers(0, 99))
quick = settings(derandomize=True, max_examples=60, deadline=None)


@quick
@any_log
def test_only_the_chosen_cases_change_and_each_gets_a_mark(traces, seed):
    rng = np.random.default_rng(seed)
    chosen = rng.random(len(traces)) < 0.5
    noisy, faults = corrupt_flow(encoded(traces), chosen, SIZES, rng)
    assert np.logical_or.reduceat(faults, noisy.offsets[:-1]).tolist() == chosen.tolist()
    for index, (before, after) in enumerate(zip(traces, spelled(noisy), strict=True)):
        assert after == before or chosen[index]
        assert after.isalpha() and noisy[index][[0, -1], 0].tolist() == [EDGE, EDGE]


@quick
@any_log
def test_a_cropped_case_is_open_exactly_where_it_lost_events(traces, seed):
    cropped = crop(encoded(traces), 0.5, 6, np.random.default_rng(seed))
    for index, (whole, part) in enumerate(zip(traces, spelled(cropped), strict=True)):
        open_start, open_end = cropped[index][[0, -1], 0] == OPEN
        assert part in whole and 1 <= len(part) <= 6
        assert open_start or whole.startswith(part)
        assert open_end or whole.endswith(part)
        assert (open_start or open_end) == (part != whole)


def test_splicing_keeps_the_rare_part_and_varies_the_rest():
    ordinary = encoded([f"{start}cde{end}" for start in "ab" for end in "fg"])
    spliced = splice(encoded(["acxef"] * 60), ordinary, np.random.default_rng(0))
    assert set(spelled(spliced)) == {"acxef", "acxeg", "bcxef", "bcxeg"}
