"""What the analyst has open on the Review page, and how other pages put cases there."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from nsad.log.eventlog import Mask
from nsad.ui.shared import steps
from nsad.ui.shared.actions import bound
from nsad.workspace.project import Project
from nsad.workspace.records import LogEntry

TAB = "review-tab"
FLAGGED = "Flagged"
_SELECTION, _LOG = "selection", "log"


@dataclass(frozen=True, eq=False)
class Selection:
    title: str
    entry_id: int
    cases: Mask


@dataclass
class ReviewState:
    """One for each log. It lasts as long as the browser tab."""

    scope: str = FLAGGED
    search: str = ""
    cause: str | None = None
    judgement: str | None = None
    selection: Selection | None = None
    case: int | None = None  # None stands for the first in the queue
    page: int | None = None  # None follows the open case

    def narrow(self, name: str, value: object) -> None:
        setattr(self, name, value)
        self.open(None)

    def open(self, case: int | None) -> None:
        self.case, self.page = case, None

    def open_cause(self, cause: str) -> None:
        self.scope, self.search, self.judgement = FLAGGED, "", None
        self.narrow("cause", cause)
        st.session_state[TAB] = "Cases"


def review_button(label: str, selection: Selection, key: str, **looks: Any) -> None:
    if st.button(label, key=f"review-{key}", **looks):
        st.session_state[_SELECTION] = selection
        steps.REVIEW.go()


def open_review(project: Project) -> tuple[LogEntry, ReviewState]:
    """A selection from another page replaces the state of its log."""
    selection = st.session_state.pop(_SELECTION, None)
    entry = _choose_log(project, selection and selection.entry_id)
    key = f"state-{project.id}-{entry.id}"
    if selection:
        st.session_state[key] = ReviewState(scope=selection.title, selection=selection)
        st.session_state[TAB] = "Cases"
    return entry, st.session_state.setdefault(key, ReviewState())


def _choose_log(project: Project, wanted: int | None) -> LogEntry:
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
