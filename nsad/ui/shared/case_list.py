"""A few cases as a table, with a way to take them all to the Review page."""

import streamlit as st

from nsad.log.eventlog import Mask
from nsad.report.wording import plain_reason
from nsad.ui.review.state import Selection, review_button
from nsad.ui.shared import text
from nsad.workspace.views.outcome import Outcome

_MOST_ROWS = 50
_ROWS_WITHOUT_SCROLLING = 8


def case_list(
    outcome: Outcome, cases: Mask, title: str, key: str, *, earlier: Outcome | None = None
) -> None:
    """With `earlier`, the reasons are those that it gave."""
    ranked = outcome.ranked(cases)
    if not len(ranked):
        st.caption("No cases.")
        return
    shown = ranked[:_MOST_ROWS]
    reasons = map(plain_reason, (earlier or outcome).result.cases.iloc[shown].itertuples())
    rows = [
        (
            text.unbroken(outcome.log.case_ids[case]),
            flag_badge(outcome, case),
            text.error(outcome.scores[case], outcome.threshold),
            why,
        )
        for case, why in zip(shown, reasons, strict=True)
    ]
    with st.container(
        height=300 if len(rows) > _ROWS_WITHOUT_SCROLLING else "content",
        border=False,
        key=f"list-{key}",
    ):
        text.show(
            text.table(["Case", "Now", "Error", "Was flagged for" if earlier else "Reason"], rows)
        )
    review_button(
        f"Review {text.count(len(ranked))}", Selection(title, outcome.entry.id, cases), key
    )


def flag_badge(outcome: Outcome, case: int) -> str:
    return text.badge("⚑ Flagged", "bad") if outcome.flagged[case] else text.badge("Not flagged")
