import pandas as pd
import pytest

from nsad.declare.rule import Rule
from nsad.log.read.reader import read_log
from nsad.report.changes import (
    changes_per_rule,
    fingerprints,
    flag_changes,
    follow_up_cases,
    follow_up_causes,
)
from tests.logs import log_of

EVENTS = pd.DataFrame(
    [
        ("x", "Order", "2025-01-01 10:00", "Buyer 1"),
        ("x", "Pay", "2025-01-02 10:00", None),
        ("y", "Ask", "2025-01-03 10:00", "Buyer 2"),
    ],
    columns=["case", "activity", "timestamp", "resource"],
)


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


def test_a_fingerprint_ignores_the_other_cases_and_the_files_types():
    alone = EVENTS[:2].astype({"timestamp": "datetime64[ns]"})
    for events in (EVENTS, EVENTS[::-1], alone):
        # Stored verdicts hang on this value, so no release may change it.
        assert fingerprints(read_log(events))["x"] == -3060281363394420346


@pytest.mark.parametrize(
    "column, value",
    [("activity", "Ask"), ("resource", "Buyer 2"), ("timestamp", "2025-01-02 11:00")],
)
def test_a_fingerprint_changes_with_its_case(column, value):
    changed = EVENTS.copy()
    changed.loc[1, column] = value
    same = fingerprints(read_log(EVENTS)) == fingerprints(read_log(changed))
    assert same.to_dict() == {"x": False, "y": True}


def test_a_case_without_resources_keeps_its_fingerprint_in_a_log_without_any():
    events = EVENTS.assign(resource=[None, None, "Buyer 2"])
    bare = events.drop(columns="resource")
    assert fingerprints(read_log(events))["x"] == fingerprints(read_log(bare))["x"]


def test_a_fingerprint_changes_with_the_order_of_steps():
    assert fingerprints(log_of({"a": "EF", "b": "FE"})).is_unique
