"""Fine-tuning learns from the analyst."""

import numpy as np
import pytest

from nsad.declare.rule import Rule
from nsad.detection.detector import Detector
from nsad.detection.questions import most_instructive
from nsad.detection.settings import LossWeights
from tests.detection.shop import NORMAL, causes, log_of

SKIPPING = {
    f"skip-{number}": f"Order Pack {('Post', 'Collect')[number % 3 == 0]} Invoice Pay"
    for number in range(400)
}
HABIT = {f"habit-{number}": "Order Approve Pack Post Invoice Invoice Pay" for number in range(6)}
ODD = {"paid-twice": "Order Approve Pack Post Invoice Pay Pay"}


@pytest.fixture(scope="module")
def log():
    return log_of(NORMAL | SKIPPING | HABIT | ODD)


@pytest.fixture(scope="module")
def detector(log):
    return Detector.pretrain(log)


def first(cases, count, verdict):
    return dict.fromkeys(list(cases)[:count], verdict)


def taught(detector, log, verdicts, **weights):
    tuned = detector.fine_tune(log, verdicts=verdicts, weights=LossWeights(**weights))
    return causes(tuned.score(log, verdicts=verdicts))


def test_five_verdicts_flag_a_malpractice_that_was_learnt_as_normal(detector, log):
    before, rule = causes(detector.score(log)), Rule("Precedence", ("Approve", "Pack"))
    assert before.keys() == {*HABIT, *ODD}
    after = taught(detector, log, first(SKIPPING, 5, "anomaly"))
    assert after == before | {case: {str(rule)} for case in SKIPPING}


def test_three_verdicts_clear_a_harmless_habit(detector, log):
    assert taught(detector, log, first(HABIT, 3, "legitimate")).keys() == set(ODD)


def test_a_mistaken_verdict_changes_its_own_case_alone(detector, log):
    before = causes(detector.score(log)).keys()
    mistakes = {"normal-0": "anomaly", "skip-0": "anomaly", "habit-0": "legitimate"}
    assert taught(detector, log, mistakes).keys() ^ before == set(mistakes)


def test_without_the_logic_verdicts_teach_nothing(detector, log):
    verdicts = first(SKIPPING, 5, "anomaly") | first(HABIT, 3, "legitimate")
    after = taught(detector, log, verdicts, satisfiability=0)
    assert after.keys() ^ causes(detector.score(log)).keys() == set(verdicts)


def test_review_asks_first_about_the_cause_with_the_most_cases_until_it_is_settled(detector, log):
    result, nobody = detector.score(log), np.zeros(len(log), bool)
    asked = log.case_ids[most_instructive(result, nobody, nobody)]
    assert asked[:2].isin(HABIT).all() and "paid-twice" in asked[2:4]
    asked = log.case_ids[most_instructive(result, log.case_ids == "habit-0", nobody)]
    assert "habit-0" not in asked and asked[0] not in HABIT
