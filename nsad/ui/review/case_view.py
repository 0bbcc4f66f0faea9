"""One case: why it is flagged, and the analyst's verdict on it."""

from collections.abc import Sequence

import streamlit as st

from nsad.declare.mining.grouping import suggest_rule
from nsad.declare.rule import Rule
from nsad.feedback.records import LEGITIMATE
from nsad.log.eventlog import TIMESTAMP
from nsad.ui.review.alignment import alignment
from nsad.ui.review.time_line import time_line
from nsad.ui.review.verdict_form import Review, verdict_badge, verdict_form
from nsad.ui.rules.rule_card import Rulebook, rule_row, wording
from nsad.ui.shared import text
from nsad.ui.shared.case_list import flag_badge
from nsad.workspace.caching import per_project
from nsad.workspace.naming import Names, names_of
from nsad.workspace.outcome import Outcome
from nsad.workspace.project import Project
from nsad.workspace.records import LogEntry


def case_view(review: Review, case: int) -> None:
    project, outcome, verdict = review.project, review.outcome, review.verdicts.of(case)
    row = outcome.findings.cases.iloc[case]
    error, threshold = (text.error(x, outcome.threshold) for x in (row["score"], outcome.threshold))
    text.show(
        text.line(f"Case {row['case']}", "title"),
        flag_badge(outcome, case),
        text.badge(f"Error {error}, threshold {threshold}"),
        text.badge(f"Cut by the export: {row['cut']}", "info") if row["cut"] else "",
        verdict_badge(verdict),
        text.line(names_of(project).rewrite(row["reason"]) if row["flagged"] else "", "strong"),
    )
    verdict_form(review, case)
    if verdict and verdict.judgement == LEGITIMATE:
        _suggestion(project, _suggested_rule(outcome.entry, case))


def case_events(outcome: Outcome, case: int, columns: Sequence[str], names: Names) -> None:
    """`columns` are shown beside each event's time and resource."""
    if TIMESTAMP not in outcome.log.events:
        alignment(outcome, case, columns, names)
        return
    steps, times = st.tabs(["Steps", "Time line"], key="case-tab", on_change="rerun")
    if steps.open:
        with steps:
            alignment(outcome, case, columns, names)
    if times.open:
        row = outcome.findings.cases.iloc[case]
        with times:
            marked = [row["position"]] if row["flagged"] else []
            time_line(outcome.log, case, marked, columns, names.of)


@per_project(64)
def _suggested_rule(entry: LogEntry, case: int) -> Rule | None:
    return suggest_rule(entry.log, case)


def _suggestion(project: Project, rule: Rule | None) -> None:
    """For a case judged legitimate: the rule that would stop its like being flagged."""
    book = Rulebook.of(project)
    if rule is None:
        st.caption("No rule singles this case out, as none of its activities is rare.")
        return
    with st.container(border=True, key="suggestion"):
        if set(rule.activities) <= set(book.log.activities):
            st.caption("To stop flagging cases like this one, tick this rule and fine-tune.")
            rule_row(book, rule, "suggested", book.counts(rule))
        else:
            st.caption("This rule would cover it. To teach it, start a project with this log.")
            text.show(wording(rule))
