"""Where the line is drawn, on ratios made by hand."""

import numpy as np

from nsad.neural.sequence.judges import FlowJudge, ValueJudge
from nsad.neural.sequence.limits import (
    Ratios,
    first_limit,
    highest_after_recount,
    joint_limit,
    last_limit,
)


def ratios(values, counts):
    return Ratios(np.array(values, float), np.array(counts, float))


def test_one_judge_does_not_lift_a_crowd_over_the_limit_of_the_other():
    flow = np.repeat([0.01, 0.99, 50], [700, 290, 10])
    odds = np.array([flow, np.full(1000, 0.02)])
    assert np.sum(odds.sum(0) > joint_limit(odds, np.ones(1000))) == 10


def test_staff_that_are_merely_less_usual_are_not_set_aside():
    log = ratios([0.001, 1.5, 3, 6, 12, 25], [900, 40, 30, 20, 6, 4])
    assert first_limit(log, np.full(100, 1000.0), ValueJudge.policy) > 3


def test_in_a_noisy_log_the_cases_set_aside_do_not_shield_milder_ones():
    log, policy = ratios([0.1, 3, 500], [800, 50, 150]), FlowJudge.policy
    limit = last_limit(log, 0.15, highest_after_recount(4, 0.15, policy), policy)
    assert log.share_above(limit) == 0.2
