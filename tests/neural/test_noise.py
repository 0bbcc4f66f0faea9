import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from nsad.neural.encoding import EDGE, FIRST_NAME, OPEN
from nsad.neural.sequence.corruption import corrupt_flow, crop
from tests.neural.cases import SIZES, encoded, spelled

any_log = given(st.lists(st.text("abcd", min_size=1, max_size=9), min_size=1), st.integers(0, 99))
quick = settings(derandomize=True, max_examples=60, deadline=None)


@quick
@any_log
def test_each_copy_is_a_whole_case_with_a_mark(traces, seed):
    noisy, faults = corrupt_flow(encoded(traces), [SIZES[0] - 1], np.random.default_rng(seed))
    assert np.logical_or.reduceat(faults[:, 0], noisy.offsets[:-1]).all()
    assert len(noisy) == len(traces) and not faults[noisy.offsets[:-1]].any()
    for index in range(len(noisy)):
        start, *steps, end = noisy[index][:, 0].tolist()
        assert (start, end) == (EDGE, EDGE) and min(steps) >= FIRST_NAME


@quick
@any_log
def test_a_cropped_case_is_open_exactly_where_it_lost_events(traces, seed):
    cropped = crop(encoded(traces), 0.5, np.random.default_rng(seed))
    for index, (whole, part) in enumerate(zip(traces, spelled(cropped), strict=True)):
        open_start, open_end = cropped[index][[0, -1], 0] == OPEN
        assert part in whole and part
        assert open_start or whole.startswith(part)
        assert open_end or whole.endswith(part)
        assert (open_start or open_end) == (part != whole)
