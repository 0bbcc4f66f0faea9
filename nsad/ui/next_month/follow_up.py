"""A newer log's findings beside those of the log before it."""

import streamlit as st

from nsad.report.changes import follow_up_cases, follow_up_causes
from nsad.ui.review.state import Selection, review_button
from nsad.ui.shared import text
from nsad.ui.shared.case_list import case_list
from nsad.ui.shared.paging import paged
from nsad.workspace.outcome import Outcome
from nsad.workspace.project import Project
from nsad.workspace.verdicts import VerdictStore

_STATUSES: dict[str, tuple[text.Tone, str]] = {
    "new": ("bad", "Flagged now, and not before."),
    "recurring": ("warn", "The same case is flagged in both logs."),
    "resolved": ("good", "Flagged before, and now in the log without a flag."),
}


def follow_up(project: Project, earlier: Outcome, later: Outcome) -> None:
    cases = follow_up_cases(earlier.findings, later.findings)
    members = {
        status: later.log.case_ids.isin(cases.loc[cases["status"] == status, "case"])
        for status in _STATUSES
    }
    kept = (~VerdictStore(project.database).in_force(later.log).waiting).sum()
    flagged = f"{later.flagged.sum():,} of {text.count(len(later.log))} flagged"
    text.show(text.line(f"{flagged}. Compared with {earlier.entry.name}:", "strong"))
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        for status, (_, meaning) in _STATUSES.items():
            st.metric(
                status.capitalize(), f"{members[status].sum():,}", help=meaning, width="content"
            )
        st.metric("With a verdict", f"{kept:,}", width="content")
        review_button(
            "Review this log", Selection("Flagged", later.entry.id, later.flagged), "later"
        )
    by_cause, *tabs = st.tabs(["By cause", *(f"{status.capitalize()} cases" for status in members)])
    causes = follow_up_causes(earlier.findings, later.findings)
    with by_cause, paged(list(causes.itertuples(index=False)), "follow-up-page") as page:
        rows = [
            (cause, text.badge(status, _STATUSES[status][0]), before, now)
            for cause, status, before, now in page
        ]
        text.show(text.table(["Cause", "This cause is", "Cases before", "Cases now"], rows))
    for tab, (status, cases) in zip(tabs, members.items(), strict=True):
        with tab:
            case_list(later, cases, f"{status.capitalize()} findings", status)
