import numpy as np

from nsad.neural.sequence.pattern_counts import FlowCounts
from nsad.neural.sequence.screening import screen
from tests.neural.cases import encoded


def screened(counts):
    traces = np.repeat(list(counts), list(counts.values()))
    return set(traces[screen(encoded(traces)).odd])


def test_screening_sets_deviations_aside_and_keeps_a_rare_branch():
    assert screened({"abcde": 500, "abxde": 4, "acbde": 1, "abde": 2}) == {"acbde", "abde"}


def test_screening_keeps_the_many_small_variants_of_a_busy_process():
    assert screened({"abz": 600, "ababz": 150, "aabz": 40, "abbz": 40, "baz": 30}) == set()


def test_a_case_gets_no_credit_for_its_own_patterns():
    usual, odd = ["abc"] * 20, encoded(["acb"])
    with_it, without_it = FlowCounts(), FlowCounts()
    with_it.count(encoded([*usual, "acb"]))
    without_it.count(encoded(usual))
    assert np.array_equal(with_it.features(odd, odd), without_it.features(odd, odd))
    with_it.count(encoded([*usual, "acb", "acb"]))
    assert not np.array_equal(with_it.features(odd, odd), without_it.features(odd, odd))
