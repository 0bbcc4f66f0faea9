from nsad.declare.rule import Rule
from nsad.report.changes import changes_per_rule, flag_changes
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
