import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from nsad.log.eventlog import Traces
from nsad.neural.encoding import FIRST_NAME
from nsad.neural.sampling import rare_first_sample
from nsad.neural.sequence import relations
from nsad.neural.sequence.features import FlowFeatures
from nsad.neural.sequence.pattern_counts import Query
from tests.neural.cases import SIZES, encoded, spelled


def described(trace, counted, extra):
    features, case = FlowFeatures(SIZES[0]), encoded([trace])
    features.count(encoded(counted), np.ones((1, len(counted)), np.float32))
    rows = np.arange(len(case.values))
    return features.describe(Query(case, rows, 0 * rows, np.full(len(rows), extra, np.float32)))


def test_a_case_gets_no_credit_for_its_own_patterns():
    usual = ["abc"] * 20
    unseen = described("acb", usual, 0)
    np.testing.assert_allclose(described("acb", [*usual, "acb"], -1), unseen, atol=0.01)
    assert not np.allclose(described("acb", [*usual, "acb", "acb"], -1), unseen, atol=0.1)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.text("abc", min_size=1, max_size=12), min_size=1))
def test_relations_count_the_cases_that_break_each_rule(traces):
    counter = relations.Relations(FIRST_NAME + 3)
    counter.count(encoded(traces), np.ones((1, len(traces)), np.float32))
    counts = counter.counts[:, 0, FIRST_NAME, counter.places[FIRST_NAME + 1]]  # of b, around a
    shows = {
        relations.ABSENT: lambda t: "a" in t and "b" not in t[: t.index("a")],
        relations.PRESENT: lambda t: "a" in t and "b" in t[: t.rindex("a")],
        relations.ABSENT_BETWEEN: lambda t: any("b" not in gap for gap in t.split("a")[1:-1]),
        relations.SIDE + relations.ABSENT: lambda t: "a" in t and "b" not in t[t.rindex("a") :],
        relations.NOWHERE: lambda t: "a" in t and "b" not in t,
        relations.SOMEWHERE: lambda t: "a" in t and "b" in t,
    }
    for relation, shown in shows.items():
        assert counts[relation] == sum(map(shown, traces))


def test_a_sample_keeps_rare_behaviour_and_stands_for_the_whole_log():
    usual, rare = encoded(["abcd"]), encoded(["axd"] * 3)
    cases = Traces.from_lengths(
        np.vstack([np.tile(usual.values, (50_000, 1)), rare.values]), np.repeat([6, 5], [50_000, 3])
    )
    chosen, weights = rare_first_sample(cases, 6000, 5, np.random.default_rng(0))
    assert cases.lengths[chosen].sum() <= 6000
    assert spelled(cases.take(chosen[-3:])) == ["axd"] * 3 and weights[-3:].tolist() == [1, 1, 1]
    assert 45_000 < weights.sum() < 55_000
