"""What the analyst has open on the Review page, and how other pages put cases there."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

import streamlit as st

from nsad.log.eventlog import Mask
from nsad.ui.shared import steps
from nsad.ui.shared.actions import bound
from nsad.workspace.project import Project
from nsad.workspace.records import LogEntry
from nsad.workspace.views.outcome import Outcome

TAB, CASES = "review-tab", "Cases"
_REQUEST, _LOG = "review-request", "log"


@dataclass(frozen=True, eq=False)
class Selection:
    title: str
    entry_id: int
    cases: Mask


@dataclass
class ReviewState:
    """One for each log. It lasts as long as the browser tab."""

    scope: str = ""  # empty for the one that suits the cause, or else the first
    search: str = ""
    cause: str | None = None
    judgement: str | None = None
    amount: str | None = None  # the column that breaches are sorted by
    selection: Selection | None = None
    case: int | None = None  # None stands for the first in the queue
    page: int | None = None  # None follows the open case

    def narrow(self, name: str, value: object) -> None:
        setattr(self, name, value)
        self.open(None)

    def open(self, case: int | None) -> None:
        self.case, self.page = case, None

    def open_cause(self, cause: str) -> None:
        self._start_over("", cause)

    def select(self, selection: Selection) -> None:
        self.selection = selection
        self._start_over(selection.title, None)

    def _start_over(self, scope: str, cause: str | None) -> None:
        self.scope, self.search, self.judgement = scope, "", None
        self.narrow("cause", cause)
        st.session_state[TAB] = CASES


def review_button(label: str, selection: Selection, key: str, **looks: Any) -> None:
    if st.button(label, key=f"review-{key}", **looks):
        _go(selection.entry_id, ReviewState(scope=selection.title, selection=selection))


def review_cause(outcome: Outcome, cause: str | None) -> NoReturn:
    """Goes to the flags of one cause, or of any."""
    _go(outcome.entry.id, ReviewState(cause=cause))


def open_review(project: Project) -> tuple[LogEntry, ReviewState]:
    """A request from another page replaces the state of its log."""
    entry_id, requested = st.session_state.pop(_REQUEST, (None, None))
    entry = choose_log(project, entry_id)
    key = f"state-{project.id}-{entry.id}"
    if requested:
        st.session_state.update({key: requested, TAB: CASES})
    return entry, st.session_state.setdefault(key, ReviewState())


def _go(entry_id: int, state: ReviewState) -> NoReturn:
    st.session_state[_REQUEST] = entry_id, state
    steps.REVIEW.go()


def choose_log(project: Project, wanted: int | None = None) -> LogEntry:
    """Asks if there are several. The address names the log, so that a reload stays with it."""
    entries = {str(entry.id): entry for entry in project.reviewable()}
    key, latest = f"review-log-{project.id}", list(entries)[-1]
    id = str(wanted or st.session_state.get(key) or st.query_params.get(_LOG))
    id = st.session_state[key] = id if id in entries else latest
    if len(entries) > 1:
        names = {id: f"{number}. {entries[id].name}" for number, id in enumerate(entries, 1)}
        choice = bound(f"choose-{key}", id, partial(st.session_state.__setitem__, key))
        st.selectbox("Log", names, format_func=names.__getitem__, width=400, **choice)
    if st.query_params.get(_LOG, latest) != id:
        st.query_params[_LOG] = id
    return entries[id]
