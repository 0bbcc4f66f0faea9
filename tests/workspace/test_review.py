import numpy as np

from nsad.workspace.verdicts import VerdictStore
from nsad.workspace.views.evidence import coverage
from nsad.workspace.views.outcome import scored_outcome
from tests.workspace.make_fixture import NORMAL, RULE, RUSH, log_of


def judgements(verdict_store, log):
    verdicts = verdict_store.in_force(log).by_case_id()
    return {case: verdict.judgement for case, verdict in verdicts.items()}


def test_undo_brings_back_the_verdicts_that_a_group_verdict_overruled(project):
    verdict_store, log = (
        VerdictStore(project.database),
        log_of({"a": NORMAL, "b": NORMAL, "c": RUSH}),
    )
    verdict_store.record(log, np.array([0]), "legitimate")
    verdict_store.record(log, np.array([0, 1]), "unsure")
    assert judgements(verdict_store, log) == {"a": "unsure", "b": "unsure"}
    verdict_store.undo(verdict_store.in_force(log).undoable())
    assert judgements(verdict_store, log) == {"a": "legitimate"}
    verdict_store.record(log, np.array([2]), "anomaly")
    assert judgements(verdict_store, log) == {"a": "legitimate", "c": "anomaly"}
    verdicts = verdict_store.in_force(log)
    assert verdicts.judged("anomaly").tolist() == [False, False, True]
    assert (verdicts.waiting.tolist(), verdicts.of(1)) == ([False, True, False], None)


def test_a_verdict_follows_its_case_into_another_log_unless_the_case_changed(project):
    verdict_store, log = VerdictStore(project.database), log_of({"same": RUSH, "grown": RUSH})
    verdict_store.record(log, np.array([0, 1]), "legitimate")
    later = log_of({"twin": RUSH, "grown": [*RUSH, "Pay"], "same": RUSH})
    assert judgements(verdict_store, later) == {"same": "legitimate"}


def test_search_finds_ids_and_activities_and_any_case_by_its_exact_id(project):
    outcome = scored_outcome(project, project.latest_run())

    def found(text):
        return list(outcome.log.case_ids[outcome.search(text, outcome.flagged)])

    assert set(found("UNAPPROVED")) == {"rush-unapproved", "unapproved"}
    assert found("unapproved")[0] == "unapproved"
    assert len(found("ship")) == 3
    assert found("normal-7") == ["normal-7"]
    assert found(".*") == []


def test_next_skips_judged_cases_and_goes_round(project):
    outcome = scored_outcome(project, project.latest_run())
    queue = outcome.ranked(outcome.flagged)
    first, second, third = queue
    waiting = np.arange(len(outcome.log)) != second
    assert outcome.next_case(queue, first, outcome.flagged) == second
    assert outcome.next_case(queue, first, waiting) == third
    assert outcome.next_case(queue, third, waiting) == first
    assert outcome.next_case(queue[:2], first, waiting) is None


def test_coverage_tells_apart_covered_and_violating_cases(project):
    log = project.first_log.log
    cases = coverage(project.first_log, RULE)
    assert list(log.case_ids[cases.covered]) == ["rush-0", "rush-1", "rush-2"]
    assert list(log.case_ids[cases.violating]) == ["rush-unapproved"]
