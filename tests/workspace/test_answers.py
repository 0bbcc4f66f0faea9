from datetime import date

import numpy as np
import pandas as pd
import pytest

from nsad.declare.decl import parse_rule
from nsad.errors import NsadError
from nsad.evaluation.samples import SAMPLES
from nsad.feedback.decisions import Allowance, Requirement, Tick
from nsad.log.read.reader import read_log
from nsad.progress import ignore_progress
from nsad.workspace.answers import Answers, Confirmation
from nsad.workspace.first_recipe import first_recipe
from nsad.workspace.project_store import ProjectStore
from nsad.workspace.runs import train
from nsad.workspace.views.effects import effect_of
from nsad.workspace.views.evidence import causes_found, causes_within, coverage, ranked_behaviours
from nsad.workspace.views.outcome import scored_outcome

EMERGENCY = parse_rule("Response[Emergency order, Approve order]")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    project = ProjectStore(tmp_path_factory.mktemp("a")).create_from_sample(SAMPLES["purchasing"])
    train(project, first_recipe(project), ignore_progress)
    return project.database.export()


@pytest.fixture
def purchasing(store, trained):
    return store.import_project(trained)


def now(project):
    return scored_outcome(project, project.latest_run())


def test_the_purchasing_sample_is_judged_on_its_amounts(purchasing):
    labels = pd.read_csv(SAMPLES["purchasing"].labels_path)
    findings = now(purchasing).result.open_findings
    found = now(purchasing).log.case_ids[findings.loc[findings["kind"] == "amount", "index"]]
    assert set(labels.loc[labels["kind"] == "overpaid", "case"]) & set(found)


def test_every_forecast_comes_true_case_for_case(purchasing):
    answers, changed = Answers(purchasing), 0
    causes = causes_found(now(purchasing)).index
    first, second = causes[~causes.str.contains("Emergency")][:2]
    for decision in [
        Tick(parse_rule("Precedence[Approve order, Pay invoice]")),
        Tick(EMERGENCY),
        answers.allowing(first),
        answers.rejecting(first),  # which withdraws the allowance
        answers.rejecting(second),
        answers.allowing(second),
    ]:
        if isinstance(decision, Confirmation):
            continue
        before = now(purchasing)
        forecast = effect_of(before, decision)
        answers.give(decision)
        after = now(purchasing).flagged
        assert forecast.cleared.tolist() == np.flatnonzero(before.flagged & ~after).tolist()
        assert forecast.newly_flagged.tolist() == np.flatnonzero(after & ~before.flagged).tolist()
        changed += len(forecast.cleared) + len(forecast.newly_flagged)
    assert changed


def test_a_forecast_spares_no_case_that_was_since_judged_an_anomaly(purchasing):
    cleared = effect_of(now(purchasing), Tick(EMERGENCY)).cleared
    purchasing.verdicts.record(purchasing.first_log.log, cleared[:1], "anomaly")
    assert effect_of(now(purchasing), Tick(EMERGENCY)).cleared.tolist() == cleared[1:].tolist()


def test_a_tick_is_not_credited_with_the_cases_of_another(purchasing):
    truism = Tick(parse_rule("Precedence[Approve order, Pay invoice]"))
    Answers(purchasing).give(truism, Tick(EMERGENCY))
    assert len(effect_of(now(purchasing), Tick(EMERGENCY)).cleared) >= 6
    assert len(effect_of(now(purchasing), truism).cleared) == 0


def test_ticking_a_rule_that_no_case_breaks_changes_no_flag_even_after_fine_tuning(purchasing):
    rule, before = parse_rule("Not Response[Close order, Refer to board]"), now(purchasing).flagged
    assert not coverage(purchasing.first_log, rule).violating.any()
    Answers(purchasing).give(Tick(rule))
    recipe = first_recipe(purchasing)
    train(purchasing, purchasing.recipe(recipe.settings, recipe.weights), ignore_progress)
    assert purchasing.latest_run().recipe.fine_tunes
    assert now(purchasing).flagged.tolist() == before.tolist()


def test_running_cases_are_neither_counted_as_breaches_nor_flagged(store):
    """A case a day and a step a day, so the last three have yet to be paid."""
    rows = [
        (case, step, pd.Timestamp("2030-01-01") + pd.Timedelta(days=case + day))
        for case in range(200)
        for day, step in enumerate(["Order", "Pack", "Ship", "Pay"])
        if case + day < 200 and (case, step) != (50, "Pay")
    ]
    log = read_log(pd.DataFrame(rows, columns=["case", "activity", "timestamp"]))
    project, rule = store.create("open.csv", log), parse_rule("Response[Order, Pay]")
    train(project, first_recipe(project), ignore_progress)
    assert coverage(project.first_log, rule).violating.sum() == 4
    counted = coverage(project.first_log, rule, now(project).resolver).violating
    Answers(project).give(Tick(rule))
    assert list(log.case_ids[counted]) == list(log.case_ids[now(project).caused_by(str(rule))])
    assert list(log.case_ids[counted]) == ["50"]


def test_cards_that_clear_most_come_first_and_stay_put(purchasing):
    def cards():
        return [one.rule for one in ranked_behaviours(purchasing, 0.05, 0.8).behaviours]

    order, found = cards(), causes_found(now(purchasing))
    cleared = [len(effect_of(now(purchasing), Tick(rule)).cleared) for rule in order]
    assert cleared == sorted(cleared, reverse=True) and cleared[0]
    clearable = {case for rule in order for case in effect_of(now(purchasing), Tick(rule)).cleared}
    assert ranked_behaviours(purchasing, 0.05, 0.8).clearable == len(clearable)
    Answers(purchasing).give(Tick(order[0]), Allowance(found.index[0]))
    assert cards() == order
    assert causes_found(now(purchasing)).equals(found)


def test_a_tick_is_not_offered_the_breach_of_a_required_rule(purchasing):
    cause = next(iter(causes_within(now(purchasing), Tick(EMERGENCY))))
    Answers(purchasing).give(Requirement(parse_rule(cause)))
    assert cause not in causes_within(now(purchasing), Tick(EMERGENCY))


@pytest.mark.parametrize(
    ("cause", "kind"),
    [
        ("Precedence[Ship, Pay]", Requirement),
        ("New name: Kim", Confirmation),
        ("Absence[A step of a later log]", Confirmation),
    ],
)
def test_the_two_answers_exclude_each_other_and_keep_their_sign_offs(project, cause, kind):
    answers, others = Answers(project), Answers(project).in_force()
    answers.give(answers.allowing(cause))
    answers.amend(Allowance(cause), reason="For now", until=date(2030, 1, 1))
    answers.give(wrong := answers.rejecting(cause))
    answers.amend(wrong, reason="Never")
    [standing] = [one for one in answers.in_force() if one not in others]
    assert type(standing) is kind and standing.sign_off.reason == "Never"

    answers.give(answers.allowing(cause))
    [allowed] = [one for one in answers.in_force() if one not in others]
    assert (allowed.sign_off.reason, allowed.until) == ("For now", date(2030, 1, 1))
    answers.give(wrong)
    assert answers.standing(wrong) == standing
    answers.withdraw(wrong)
    assert answers.in_force() == others


def test_a_refused_requirement_leaves_the_allowance(project):
    answers, cause = Answers(project), "Not Response[Rush, Approve]"
    answers.give(answers.allowing(cause))
    with pytest.raises(NsadError, match="contradict"):
        answers.give(answers.rejecting(cause))
    assert answers.standing(Allowance(cause))
