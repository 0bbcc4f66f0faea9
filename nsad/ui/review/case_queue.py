"""The analyst's queue: its heading and its rows."""

from collections.abc import Callable
from functools import partial

import numpy as np
import streamlit as st
from markupsafe import Markup

from nsad.detection.findings import RULE
from nsad.detection.result import OPEN
from nsad.report.wording import plain_reason
from nsad.ui.review.verdict_form import Review, group_verdict, undo_button, verdict_badge
from nsad.ui.shared import text
from nsad.ui.shared.actions import bound
from nsad.ui.shared.paging import page_count
from nsad.workspace.views import queues
from nsad.workspace.views.naming import Names

_ROWS_A_PAGE = 8


def heading(review: Review) -> None:
    """The count, one verdict for the whole queue, and undo."""
    waiting = review.verdicts.waiting[review.queue].sum()
    text.show(text.line(f"{text.count(len(review.queue))}, {waiting:,} to judge", "strong"))
    with st.container(horizontal=True, gap="xsmall"):
        group_verdict(review)
        undo_button(review)
    if review.state.scope == queues.INSTRUCTIVE:
        st.caption("Each stands for many cases, flagged or nearly so. Judge some, then Fine-tune.")


def rows(review: Review, names: Names) -> None:
    state, outcome, queue, verdicts = review.state, review.outcome, review.queue, review.verdicts
    if not len(queue):
        why = "No case passes these filters" if outcome.flagged.any() else "No case is flagged"
        text.notice(f"{why}. Under Show, “All cases” has the others.")
    pages = page_count(len(queue), _ROWS_A_PAGE)
    place = int(next(iter(np.flatnonzero(queue == state.case)), 0))
    page = min(state.page or place // _ROWS_A_PAGE + 1, pages)
    with st.container(gap=None, key="queue"):
        for slot, case in enumerate(queue[(page - 1) * _ROWS_A_PAGE :][:_ROWS_A_PAGE].tolist()):
            style = "nsad-open" if case == state.case else ""
            name = Markup('<b class="{}">{}</b> ').format(style, outcome.log.case_ids[case])
            reason = text.line(names.rewrite(_reason(review, case)), "quiet")
            content = name + _amount(review, case) + verdict_badge(verdicts.of(case)) + reason
            clickable_row(str(slot), content, partial(state.open, case))
    if pages > 1:
        turn = partial(setattr, state, "page")
        st.pagination(pages, max_visible_pages=5, **bound("queue-page", page, turn))


def clickable_row(key: str, content: Markup, on_click: Callable[[], None]) -> None:
    """style.css lays the button over the row."""
    with st.container(key=f"row-{key}", gap=None):
        text.show(content)
        st.button("Open", key=f"open-{key}", on_click=on_click, width="stretch")


def _reason(review: Review, case: int) -> str:
    """Of the finding that brought the case into this queue."""
    state, found = review.state, list(review.outcome.result.findings_of(case).itertuples())
    if not found:
        asked = state.scope == queues.INSTRUCTIVE
        return review.outcome.why_not_flagged(case) if asked else "Not flagged."
    first = max(
        found,
        key=lambda one: (
            one.closed_by == OPEN,
            one.cause == state.cause,
            (one.kind == RULE) == (state.scope == queues.BREACHES),
        ),
    )
    reason = plain_reason(first) + (f" (+{len(found) - 1} more)" if len(found) > 1 else "")
    return reason if first.closed_by == OPEN else f"Allowed: {reason}"


def _amount(review: Review, case: int) -> str:
    """The one that the queue is sorted by."""
    column = review.state.amount
    if not column or review.state.scope != queues.BREACHES:
        return ""
    amount = queues.amounts(review.outcome.entry, column)[case]
    return "" if np.isnan(amount) else text.badge(f"{column} {round(amount, 2):,.15g}")
