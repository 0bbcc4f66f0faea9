"""What decisions and verdicts changed in the flags on one log."""

from typing import NamedTuple

import numpy as np

from nsad.detection.cause_wording import describe_cause
from nsad.detection.resolution import BY_LESSON, BY_VERDICT, LESSON, VERDICT
from nsad.detection.result import OPEN, Result
from nsad.feedback.decisions import Allowance, Decision, Requirement
from nsad.log.eventlog import Integers, Mask


class FlagChanges(NamedTuple):
    """One boolean per case, in log order."""

    cleared: Mask
    newly_flagged: Mask


class VerdictChange(NamedTuple):
    words: str
    effect: str  # what became of `cases`
    cases: Mask
    decision: Decision | None = None  # that says the same, if it is a lesson


def flag_changes(before: Result, after: Result) -> FlagChanges:
    return FlagChanges(before.flagged & ~after.flagged, after.flagged & ~before.flagged)


def closed_cases(result: Result) -> dict[str, Integers]:
    """By `closed_by`, the cases in which it closes a finding."""
    closed = result.findings[result.findings["closed_by"] != OPEN]
    return {str(by): np.unique(cases) for by, cases in closed.groupby("closed_by")["index"]}


def verdict_changes(result: Result) -> list[VerdictChange]:
    """Each lesson, then what the verdicts did to their own cases. Fine-tuning brings both about."""
    lessons, found, standing = result.assessment.lessons, result.findings, result.open_findings
    taught = standing["kind"].isin([LESSON, VERDICT])
    anyway, changes = result.cases_of(standing[~taught]), []
    for rule in lessons.wrong:
        cases = result.caused_by(str(rule)) & ~anyway
        words = f"Learnt to be wrong: {describe_cause(str(rule))}"
        changes.append(VerdictChange(words, "newly flagged", cases, Requirement(rule)))
    by_lesson = found[found["closed_by"] == BY_LESSON]
    for cause in lessons.harmless:
        cases = result.cases_of(by_lesson[by_lesson["cause"] == cause]) & result.allowed
        words = f"Learnt to be harmless: {describe_cause(cause)}"
        changes.append(VerdictChange(words, "cleared", cases, Allowance(cause)))
    changes.sort(key=lambda change: -change.cases.sum())
    singly = [
        VerdictChange(
            "Judged legitimate, case by case.",
            "cleared",
            result.cases_of(found[found["closed_by"] == BY_VERDICT]) & result.allowed,
        ),
        VerdictChange(
            "Judged an anomaly, though nsad finds nothing unusual.",
            "newly flagged",
            result.cases_of(standing[standing["kind"] == VERDICT]),
        ),
    ]
    return changes + [change for change in singly if change.cases.any()]
