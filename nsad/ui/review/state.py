"""What the analyst has open on the Review page, and how other pages put cases there."""

from dataclasses import dataclass

import streamlit as st

from nsad.log.eventlog import Mask
from nsad.ui.shared import steps
from nsad.workspace.project import Project
from nsad.workspace.records import LogEntry

TAB = "review-tab"
_SELECTION = "selection"


@dataclass(frozen=True, eq=False)
class Selection:
    title: str
    entry_id: int
    cases: Mask


@dataclass
class ReviewState:
    """One for each log. It lasts as long as the browser tab."""

    scope: str = "Flagged"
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
        self.scope, self.search, self.judgement = "Flagged", "", None
        self.narrow("cause", cause)
        st.session_state[TAB] = "Cases"


def review_button(label: str, selection: Selection, key: str) -> None:
    if st.button(label, key=f"review-{key}"):
        st.session_state[_SELECTION] = selection
        steps.REVIEW.go()


def open_review(project: Project) -> tuple[LogEntry, ReviewState]:
    """Asks which log, if there are several. A selection from another page replaces its state."""
    entries = {entry.id: entry for entry in project.logs()}
    log_key = f"review-log-{project.id}"
    if selection := st.session_state.pop(_SELECTION, None):
        st.session_state.update({log_key: selection.entry_id, TAB: "Cases"})
    id = min(entries)
    if len(entries) > 1:
        names = {id: f"{number}. {entries[id].name}" for number, id in enumerate(entries, 1)}
        id = st.selectbox(
            "Log",
            names,
            format_func=names.__getitem__,
            key=log_key,
            persist_state="session",
            width=400,
        )
    state_key = f"state-{project.id}-{id}"
    if selection:
        st.session_state[state_key] = ReviewState(scope=selection.title, selection=selection)
    return entries[id], st.session_state.setdefault(state_key, ReviewState())
