"""What the latest export did to the findings."""

import pandas as pd
import streamlit as st

from nsad.analysis.follow_up import OPEN
from nsad.ui.review.state import Selection, review_button
from nsad.ui.shared import text
from nsad.ui.shared.paging import paged
from nsad.workspace.history.history import History

_MEANINGS = {
    "new": "Cases with a finding that this export brought.",
    "recurring": "Cases of this export with a finding from before that still stands.",
    "resolved": "Cases that no longer do what they were flagged for.",
}


def follow_up(history: History) -> None:
    latest, whole = history.exports()[-1], history.project.history
    findings, standing = history.findings_of(latest), history.findings()
    standing = standing[standing["state"] == OPEN]
    text.show(text.line(f"From {latest.name}", "title"))
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        for status, meaning in _MEANINGS.items():
            cases = findings[status]["case"].nunique()
            st.metric(status.capitalize(), f"{cases:,}", help=meaning, width="content")
        flagged = f"{standing['case'].nunique():,} of {len(whole.log):,}"
        meaning = "Cases in the whole history with an open finding."
        st.metric("Flagged in all", flagged, help=meaning, width="content")
        review_cases(history, "Review the history", "Flagged", standing)
    by_cause, *tabs = st.tabs(
        ["By cause", *(f"{status.capitalize()} cases" for status in findings)]
    )
    with by_cause:
        _causes(findings, standing)
    for tab, (status, rows) in zip(tabs, findings.items(), strict=True):
        with tab:
            _cases(history, status, rows)


def review_cases(history: History, label: str, title: str, findings: pd.DataFrame) -> None:
    whole = history.project.history
    cases = whole.log.case_ids.isin(findings["case"])
    review_button(label, Selection(title, whole.id, cases), title.replace(" ", "-"))


def _causes(findings: dict[str, pd.DataFrame], standing: pd.DataFrame) -> None:
    counts = pd.DataFrame(
        {status: rows["cause"].value_counts() for status, rows in findings.items()}
    )
    if counts.empty:
        st.caption("This export brought no findings, and changed none.")
        return
    counts["open"] = standing["cause"].value_counts()
    counts = counts.fillna(0).astype(int).sort_values(list(counts), ascending=False)
    examples = pd.concat(findings.values()).groupby("cause")["reason"].first()
    with paged(list(counts.itertuples()), "follow-up-page") as shown:
        rows = [
            (text.line(examples[cause]) + text.line(cause, "quiet"), *numbers)
            for cause, *numbers in shown
        ]
        header = ["Cause, with an example", "New", "Recurring", "Resolved", "Open in all"]
        text.show(text.table(header, rows))


def _cases(history: History, status: str, findings: pd.DataFrame) -> None:
    if findings.empty:
        st.caption("No cases.")
        return
    with paged(range(len(findings)), f"{status}-page") as places:
        shown = findings.iloc[list(places)]
        rows = zip(map(text.unbroken, shown["case"]), shown["reason"], strict=True)
        text.show(
            text.table(["Case", "Was flagged for" if status == "resolved" else "Reason"], rows)
        )
    label = f"Review {text.count(findings['case'].nunique())}"
    review_cases(history, label, f"{status.capitalize()} findings", findings)
