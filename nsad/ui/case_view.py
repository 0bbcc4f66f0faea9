"""One case: why it is flagged, its steps beside the nearest normal case, and the verdict."""

from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np
import pandas as pd
import streamlit as st
from markupsafe import Markup

from nsad.declare.grouping import suggest_rule
from nsad.detection.comparison import Step, compare_with_normal
from nsad.log.eventlog import RESOURCE, TIMESTAMP
from nsad.report.review import JUDGEMENTS, Verdict
from nsad.ui import text
from nsad.ui.actions import action
from nsad.ui.case_list import flag_badge
from nsad.ui.rule_card import suggestion
from nsad.workspace.outcome import Outcome
from nsad.workspace.project import Project
from nsad.workspace.verdicts import Ledger

_STEPS_A_PAGE = 200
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
    verdicts: Mapping[str, Verdict],
    go_next: Callable[[], None] | None,
) -> None:
    row = outcome.findings.cases.iloc[case]
    verdict = verdicts.get(row["case"])
    text.show(
        text.line(f"Case {row['case']}", "title"),
        flag_badge(outcome, case),
        text.badge(
            f"Error {text.error(row['score'])}, threshold {text.error(outcome.findings.threshold)}"
        ),
        text.badge(f"Cut by the export: {row['cut']}", "info") if row["cut"] else "",
        verdict_badge(verdict),
        text.line(row["reason"] if row["flagged"] else "", "strong"),
    )
    _verdict_form(Ledger(project.database), outcome, case, verdict, go_next)
    if verdict and verdict.judgement == "legitimate":
        suggestion(project, _suggest_rule(outcome.log, case))
    _steps(outcome, case)


def _verdict_form(
    ledger: Ledger,
    outcome: Outcome,
    case: int,
    verdict: Verdict | None,
    go_next: Callable[[], None] | None,
) -> None:
    key = (
        f"comment-{ledger.database.path.stem}-{outcome.entry.id}-{case}-{verdict and verdict.time}"
    )

    def record(judgement: str) -> None:
        ledger.record(outcome.log, np.array([case]), judgement, st.session_state.get(key, ""))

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
        on_change=action(record, verdict.judgement) if verdict else None,
        persist_state="session",
    )


def _steps(outcome: Outcome, case: int) -> None:
    lined_up = compare_with_normal(outcome.log, outcome.findings, case)
    events = outcome.log.take(np.array([case])).events.filter([TIMESTAMP, RESOURCE])
    errors = outcome.event_errors(case)
    largest = max(errors.max(), abs(outcome.findings.threshold)) or 1
    finding = outcome.findings.cases.iloc[case]
    blamed = finding["position"] if finding["flagged"] else None

    def row(step: Step) -> list[object]:
        if step.position is None:
            return ["", _marked("− missing"), step.expected, *[""] * (len(events.columns) + 1)]
        observed: str | None = step.observed
        if step.observed != step.expected:
            observed = _marked(f"{'+' if step.expected is None else '≠'} {step.observed}")
        elif step.position == blamed and finding["kind"] != "missing":
            observed = _marked(f"⚑ {step.observed}")
        error = max(errors[step.position - 1], 0)
        details = map(_cell, events.iloc[step.position - 1])
        return [
            step.position,
            observed,
            step.expected or "",
            *details,
            text.bar(error / largest, text.error(error)),
        ]

    if len(lined_up) > _STEPS_A_PAGE:
        pages = -(-len(lined_up) // _STEPS_A_PAGE)
        at = next((i for i, step in enumerate(lined_up) if blamed and step.position == blamed), 0)
        number = st.pagination(pages, default=at // _STEPS_A_PAGE + 1, key=f"steps-{case}")
        lined_up = lined_up[(number - 1) * _STEPS_A_PAGE : number * _STEPS_A_PAGE]
    names = {TIMESTAMP: "Time", RESOURCE: "Resource"}
    header = ["#", "This case", "Nearest normal case", *map(names.__getitem__, events), "Error"]
    text.show(text.table(header, map(row, lined_up)))
    st.caption("\\+ extra here · − missing here · ≠ another step · ⚑ the step that is flagged")


def _marked(label: str) -> Markup:
    return Markup('<span class="deviation">{}</span>').format(label)


def _cell(value: object) -> str:
    if isinstance(value, pd.Timestamp):
        return text.unbroken(f"{value:%Y-%m-%d %H:%M}", value)
    return "" if pd.isna(value) else str(value)
