from dataclasses import replace

from nsad.declare.decl import parse_rule
from nsad.detection.resolution import BY_LESSON, BY_VERDICT, LESSON, VERDICT
from nsad.feedback.lessons import Lessons
from nsad.report.changes import flag_changes, verdict_changes


def test_cleared_and_newly_flagged_cases(findings_of):
    before = findings_of({"a": "odd", "b": "odd", "c": "", "d": ""})
    changes = flag_changes(before, findings_of({"a": "", "b": "odd", "c": "", "d": "rule"}))
    assert [list(before.log.case_ids[cases]) for cases in changes] == [["a"], ["d"]]


def test_each_lesson_is_credited_with_its_own_cases_and_no_decisions(findings_of):
    causes = {"a": "Init[E]", "b": "habit", "c": "habit", "d": "odd", "e": "judged", "f": "odd"}
    result = findings_of(causes)
    result.assessment.lessons = Lessons((parse_rule("Init[E]"),), ("habit",))
    found = result.findings.assign(
        kind=[LESSON, "order", "order", "order", VERDICT, "order"],
        closed_by=["", BY_LESSON, "allow habit", BY_VERDICT, "", ""],
    )
    changes = verdict_changes(replace(result, findings=found))
    assert [(one.effect, *result.log.case_ids[one.cases]) for one in changes] == [
        ("newly flagged", "a"),
        ("cleared", "b"),
        ("cleared", "d"),
        ("newly flagged", "e"),
    ]
