"""The analyst's queue: its filters and its rows."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import streamlit as st
from markupsafe import Markup

from nsad.feedback.records import JUDGEMENTS
from nsad.log.eventlog import Integers, Mask
from nsad.report.changes import count_causes
from nsad.ui.review.state import FLAGGED, ReviewState
from nsad.ui.review.verdict_form import Review, group_verdict, undo_button, verdict_badge
from nsad.ui.shared import text
from nsad.ui.shared.actions import bound
from nsad.ui.shared.paging import page_count, paged
from nsad.workspace.naming import Names
from nsad.workspace.outcome import Outcome
from nsad.workspace.verdicts import NO_VERDICT, LogVerdicts

_ROWS_A_PAGE = 8
_MOST_CAUSES = 500


def filters(state: ReviewState, outcome: Outcome, verdicts: LogVerdicts) -> Integers:
    """The cases that pass, ranked. The first is opened if none is open."""

    def setting(name: str) -> dict[str, Any]:
        return bound(f"queue-{name}", getattr(state, name), partial(state.narrow, name))

    scopes: dict[str, Mask] = {
        FLAGGED: outcome.flagged,
        "Not flagged": ~outcome.flagged,
        "Cut by the export": outcome.cut,
        "All cases": np.ones_like(outcome.flagged),
    }
    if state.selection:
        scopes.setdefault(state.selection.title, state.selection.cases)
    causes = count_causes(outcome.findings).head(_MOST_CAUSES)
    if state.cause not in causes:
        state.cause = None
    search, scope, cause, judgement = st.columns([3, 2.5, 4, 2.5])
    search.text_input("Search", placeholder="Case, step or person", **setting("search"))
    scope.selectbox("Show", list(scopes), **setting("scope"))
    cause.selectbox("Cause", causes.index, index=None, placeholder="Any", **setting("cause"))
    judgement.selectbox(
        "Verdict", [NO_VERDICT, *JUDGEMENTS], index=None, placeholder="Any", **setting("judgement")
    )
    among = scopes[state.scope]
    if state.cause:
        among = among & outcome.caused_by(state.cause)
    if state.judgement:
        among = among & verdicts.judged(state.judgement)
    queue = outcome.search(state.search, among)
    if state.case is None and len(queue):
        state.case = int(queue[0])
    return queue


def heading(review: Review) -> None:
    """The count, one verdict for the whole queue, and undo."""
    waiting = review.verdicts.waiting[review.queue].sum()
    text.show(text.line(f"{text.count(len(review.queue))}, {waiting:,} to judge", "strong"))
    with st.container(horizontal=True, gap="xsmall"):
        group_verdict(review)
        undo_button(review)


def rows(
    state: ReviewState, outcome: Outcome, queue: Integers, verdicts: LogVerdicts, names: Names
) -> None:
    if not len(queue):
        why = "No case passes these filters" if outcome.flagged.any() else "No case is flagged"
        text.notice(f"{why}. Under Show, “All cases” has the others.")
    pages = page_count(len(queue), _ROWS_A_PAGE)
    place = int(next(iter(np.flatnonzero(queue == state.case)), 0))
    page = min(state.page or place // _ROWS_A_PAGE + 1, pages)
    with st.container(gap=None, key="queue"):
        for slot, case in enumerate(queue[(page - 1) * _ROWS_A_PAGE :][:_ROWS_A_PAGE].tolist()):
            row = outcome.findings.cases.iloc[case]
            reason = row["reason"] if row["flagged"] else f"Not flagged. {row['reason']}"
            style = "nsad-open" if case == state.case else ""
            name = Markup('<b class="{}">{}</b> ').format(style, row["case"])
            content = (
                name + verdict_badge(verdicts.of(case)) + text.line(names.rewrite(reason), "quiet")
            )
            _clickable_row(str(slot), content, partial(state.open, case))
    if pages > 1:
        turn = partial(setattr, state, "page")
        st.pagination(pages, max_visible_pages=5, **bound("queue-page", page, turn))


def causes(state: ReviewState, outcome: Outcome, verdicts: LogVerdicts, names: Names) -> None:
    counts = count_causes(outcome.findings).head(_MOST_CAUSES)
    st.caption("Flags that have the same cause. Open a group to judge its cases together.")
    with paged(list(counts.items()), "causes-page") as page, st.container(gap=None):
        for slot, (cause, number) in enumerate(page):
            left = (verdicts.waiting & outcome.caused_by(cause)).sum()
            standing = text.badge(f"{left:,} to judge") if left else text.badge("✓ Judged", "good")
            content = Markup("<b>{}:</b> {} {}").format(
                text.count(number), names.rewrite(cause), standing
            )
            _clickable_row(f"cause-{slot}", content, partial(state.open_cause, cause))


def _clickable_row(key: str, content: Markup, on_click: Callable[[], None]) -> None:
    """style.css lays the button over the row."""
    with st.container(key=f"row-{key}", gap=None):
        text.show(content)
        st.button("Open", key=f"open-{key}", on_click=on_click, width="stretch")
