from nsad.declare.rule import Rule
from nsad.report.changes import (
    changes_per_rule,
    flag_changes,
    follow_up_cases,
    follow_up_causes,
)
from tests.logs import log_of


def test_changes_are_counted_for_the_rule_that_concerns_the_case(findings_of):
    log = log_of({"a": "EF", "b": "EFF", "c": "EF", "d": "E", "e": "G", "f": "G"})
    before = findings_of({"a": "odd", "b": "odd", "c": "", "d": "", "e": "odd", "f": ""})
    after = findings_of({"a": "", "b": "odd", "c": "", "d": "rule", "e": "", "f": "odd"})
    changes = flag_changes(before, after)
    assert list(log.case_ids[changes.cleared]) == ["a", "e"]
    assert list(log.case_ids[changes.newly_flagged]) == ["d", "f"]
    [row] = changes_per_rule(log, [Rule("Response", ("E", "F"))], before, after).itertuples()
    assert (row.covered, row.flagged_before, row.cleared, row.still_flagged) == (3, 2, 1, 1)
    assert (row.violated, row.newly_flagged) == (1, 1)


def test_next_months_findings_by_case_and_by_cause(findings_of):
    earlier = findings_of({"a": "skip", "b": "late", "c": "", "gone": "skip"})
    later = findings_of({"a": "skip", "b": "", "c": "twice", "d": "twice", "e": ""})
    assert follow_up_cases(earlier, later).to_numpy().tolist() == [
        ["a", "recurring", "skip"],
        ["b", "resolved", "late"],
        ["c", "new", "twice"],
        ["d", "new", "twice"],
    ]
    assert follow_up_causes(earlier, later).to_numpy().tolist() == [
        ["twice", "new", 0, 2],
        ["skip", "recurring", 2, 1],
        ["late", "resolved", 1, 0],
    ]


def test_two_clean_logs_have_nothing_to_follow_up(findings_of):
    clean = findings_of({"a": ""})
    assert follow_up_cases(clean, clean).empty and follow_up_causes(clean, clean).empty
