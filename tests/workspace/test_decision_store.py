from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from nsad.declare.rule import Rule
from nsad.detection.settings import LossWeights, Settings
from nsad.errors import NsadError
from nsad.feedback.decisions import Allowance, Requirement, SignOff, Tick
from tests.logs import log_of

RULE, OTHER = Rule("Response", ("A", "B")), Rule("Init", ("A",))


@pytest.fixture
def project(store):
    return store.create("log.csv", log_of(["AB", "ACB"]))


def test_a_withdrawn_tick_comes_back_with_its_sign_off_and_causes(project):
    decisions = project.decisions
    decisions.decide(Tick(RULE, ("Absence[C]",), SignOff("Audit", "Policy 4")))
    before = decisions.register()
    decisions.withdraw(Tick(RULE))
    assert (decisions.register().decisions, decisions.withdrawn()) == ((), before.ticks)
    decisions.decide(Allowance("key", None, SignOff("Stores")), Tick(RULE))
    assert (decisions.register().ticks, decisions.withdrawn()) == (before.ticks, [])


def test_a_new_decision_goes_under_the_name_given_last(project):
    decisions = project.decisions
    decisions.decide(Tick(RULE), Requirement(OTHER, SignOff("Audit")))
    decisions.amend(Tick(RULE, sign_off=SignOff("Stores")))
    imported = Allowance("imported", None, SignOff("Head office", "", datetime.now(UTC)))
    decisions.decide(imported)
    decisions.decide(Allowance("new"))
    names = [decision.sign_off.name for decision in decisions.register().decisions]
    assert names == ["Stores", "Audit", "Head office", "Stores"]


def test_amending_sets_and_clears_but_keeps_the_time(project):
    project.decisions.decide(Allowance("key", date(2030, 1, 1), SignOff("Audit", "For now")))
    time = project.decisions.stored(Allowance("key")).sign_off.time
    project.decisions.amend(Allowance("key", None, SignOff("Audit")))
    assert project.decisions.register().decisions == (
        Allowance("key", None, SignOff("Audit", "", time)),
    )


@pytest.mark.parametrize(
    ("rule", "message"),
    [(Rule("Not Response", ("A", "B")), "contradict"), (Rule("Init", ("Z",)), "'Z'")],
)
def test_a_refused_rule_stores_nothing_of_its_batch(project, rule, message):
    project.decisions.decide(Tick(RULE))
    with pytest.raises(NsadError, match=message):
        project.decisions.decide(Allowance("key"), Requirement(rule))
    assert len(project.decisions.register().decisions) == 1


def test_a_run_is_outdated_by_decisions_and_verdicts_but_not_by_sign_offs(project):
    def recipe():
        return project.recipe(Settings(), LossWeights())

    project.decisions.decide(Tick(RULE, ("a",)), Allowance("b", date(2030, 1, 1)))
    project.add_run(recipe(), {}, b"model", b"findings")
    trained = project.latest_run().recipe
    assert trained == recipe()
    project.decisions.amend(Tick(RULE, ("a",), SignOff("Audit")))
    assert trained.trains_like(recipe())
    assert not trained.trains_like(replace(trained, register=trained.register.adding(Tick(RULE))))
    project.verdicts.record(project.first_log.log, [0], "anomaly")
    assert not trained.trains_like(recipe())
