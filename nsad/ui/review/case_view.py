"""One case: why it is flagged, and the analyst's verdict on it."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
import streamlit as st

from nsad.declare.mining.grouping import suggest_rule
from nsad.declare.rule import Rule
from nsad.feedback.records import JUDGEMENTS, Verdict
from nsad.ui.rules.rule_card import Rulebook, rule_row, wording
from nsad.ui.shared import text
from nsad.ui.shared.actions import action
from nsad.ui.shared.case_list import flag_badge
from nsad.workspace.outcome import Outcome
from nsad.workspace.project import Project
from nsad.workspace.verdicts import VerdictStore

_VERDICT_BADGES: dict[str, tuple[str, text.Tone]] = {
    "anomaly": ("✕ Anomaly", "bad"),
    "legitimate": ("✓ Legitimate", "good"),
    "unsure": ("? Unsure", "warn"),
}

_suggest_rule = lru_cache(maxsize=64)(suggest_rule)


def verdict_badge(verdict: Verdict | None) -> str:
    return text.badge(*_VERDICT_BADGES[verdict.judgement]) if verdict else ""


def case_view(
    project: Project,
    outcome: Outcome,
    case: int,
    verdict: Verdict | None,
    go_next: Callable[[], None] | None,
) -> None:
    row = outcome.findings.cases.iloc[case]
    error, threshold = (text.error(x, outcome.threshold) for x in (row["score"], outcome.threshold))
    text.show(
        text.line(f"Case {row['case']}", "title"),
        flag_badge(outcome, case),
        text.badge(f"Error {error}, threshold {threshold}"),
        text.badge(f"Cut by the export: {row['cut']}", "info") if row["cut"] else "",
        verdict_badge(verdict),
        text.line(row["reason"] if row["flagged"] else "", "strong"),
    )
    _verdict_form(VerdictStore(project.database), outcome, case, verdict, go_next)
    if verdict and verdict.judgement == "legitimate":
        _suggestion(project, _suggest_rule(outcome.log, case))


def _verdict_form(
    verdict_store: VerdictStore,
    outcome: Outcome,
    case: int,
    verdict: Verdict | None,
    go_next: Callable[[], None] | None,
) -> None:
    # A key of its own for each verdict, so that the box shows that verdict's comment.
    project_id, since = verdict_store.database.path.stem, verdict and verdict.time
    key = f"comment-{project_id}-{outcome.entry.id}-{case}-{since}"

    def record(judgement: str) -> None:
        verdict_store.record(
            outcome.log, np.array([case]), judgement, st.session_state.get(key, "")
        )

    with st.container(horizontal=True, gap="xsmall"):
        for judgement in JUDGEMENTS:
            st.button(
                judgement.capitalize(),
                on_click=action(record, judgement),
                type="primary" if verdict and verdict.judgement == judgement else "secondary",
                shortcut=judgement[0],
            )
        st.button(
            "Next",
            on_click=go_next,
            disabled=go_next is None,
            shortcut="n",
            help="The next case without a verdict.",
        )
        st.text_input(
            "Comment",
            verdict.comment if verdict else "",
            key=key,
            placeholder="Comment, saved with the verdict",
            label_visibility="collapsed",
            on_change=action(lambda: verdict_store.amend(outcome.log, case, st.session_state[key])),
            persist_state="session",
        )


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
