"""One case: all its findings, the analyst's verdict on it, and its events."""

from collections.abc import Sequence
from typing import Any

import streamlit as st
from markupsafe import Markup

from nsad.detection.findings import RULE
from nsad.detection.resolution import BY_LESSON, BY_VERDICT
from nsad.detection.result import OPEN
from nsad.feedback.decisions import Register, Tick, label
from nsad.feedback.verdicts import LEGITIMATE
from nsad.log.eventlog import TIMESTAMP
from nsad.report.wording import describe_sign_off, plain_reason
from nsad.ui.review.alignment import alignment
from nsad.ui.review.clearing import ways_to_clear
from nsad.ui.review.marks import Marks
from nsad.ui.review.time_line import time_line
from nsad.ui.review.verdict_form import Review, verdict_badge, verdict_form
from nsad.ui.shared import text
from nsad.ui.shared.case_list import flag_badge
from nsad.workspace.views.naming import Names
from nsad.workspace.views.outcome import Outcome

_CLOSED_BY_ANALYST = {
    BY_LESSON: "Harmless, as nsad learnt from the verdicts.",
    BY_VERDICT: "Closed, as the case was judged legitimate.",
}
_LISTED_WITHOUT_SCROLLING = 4


def case_view(review: Review, case: int, attributes: Sequence[str], names: Names) -> None:
    """`attributes` are shown beside each event's time and resource."""
    outcome, verdict = review.outcome, review.verdicts.of(case)
    result = outcome.result
    found = result.findings_of(case)
    marks = Marks(found.sort_values("closed_by", key=lambda by: by != OPEN, kind="stable"))
    long = len(found) > _LISTED_WITHOUT_SCROLLING
    more = text.badge(f"{len(found):,} findings: scroll to read all", "warn") if long else ""
    text.show(*_heading(outcome, case), verdict_badge(verdict), more)
    with st.container(height=190 if long else "content", border=False, key="findings"):
        listed = [
            _finding(marks.sign([at]), finding, result.register, names)
            for at, finding in enumerate(marks.findings.itertuples())
        ]
        text.show(*listed or [text.line(names.rewrite(outcome.why_not_flagged(case)))])
    verdict_form(review, case)
    clearing = st.container()  # filled last, as its forecasts take a moment on a large log
    _events(outcome, case, marks, [*attributes, *marks.columns], names)
    if verdict and verdict.judgement == LEGITIMATE:
        with clearing:
            ways_to_clear(review.project, outcome, case, names)


def _heading(outcome: Outcome, case: int) -> list[str]:
    cuts, limit = outcome.result.assessment.cuts, outcome.threshold
    error, threshold = (text.error(value, limit) for value in (outcome.scores[case], limit))
    by_rule_alone = outcome.flagged[case] and outcome.scores[case] <= limit
    cut = {"May still be running": cuts.still_running, "May have begun earlier": cuts.already_begun}
    return [
        text.line(f"Case {outcome.log.case_ids[case]}", "title"),
        flag_badge(outcome, case),
        "" if by_rule_alone else text.badge(f"Error {error}, threshold {threshold}"),
        *(text.badge(how, "info") for how in cut if cut[how][case]),
    ]


def _finding(sign: str, finding: Any, register: Register, names: Names) -> Markup:
    sentence = sign + names.rewrite(plain_reason(finding))
    if finding.closed_by != OPEN:
        closer = names.rewrite(_closer(finding.closed_by, register))
        return text.line(sentence) + text.line(closer, "quiet")
    return text.line(sentence, "strong") + (
        text.badge("Breaks a rule", "bad") if finding.kind == RULE else ""
    )


def _closer(closed_by: str, register: Register) -> str:
    if closed_by in _CLOSED_BY_ANALYST:
        return _CLOSED_BY_ANALYST[closed_by]
    decision = next(one for one in register.decisions if label(one) == closed_by)
    signed = decision.sign_off
    return (
        f"Allowed {describe_sign_off(signed)}"
        + (f": “{signed.reason}”" if signed.reason else ".")
        + (f" The ticked rule: {decision.rule.sentence}" if isinstance(decision, Tick) else "")
    )


def _events(
    outcome: Outcome, case: int, marks: Marks, columns: Sequence[str], names: Names
) -> None:
    if TIMESTAMP not in outcome.log.events:
        alignment(outcome, case, marks, columns, names)
        return
    steps, times = st.tabs(["Steps", "Time line"], key="case-tab", on_change="rerun")
    if steps.open:
        with steps:
            alignment(outcome, case, marks, columns, names)
    if times.open:
        with times:
            time_line(outcome.log, case, marks, columns, names.of)
