"""Adding an export to the history, and taking one back."""

import shlex
from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st

from nsad.log.eventlog import EventLog
from nsad.progress import OnProgress
from nsad.ui.next_month import work
from nsad.ui.shared import text
from nsad.ui.shared.paging import paged
from nsad.ui.shared.upload import ask_for_log
from nsad.workspace.history.history import History
from nsad.workspace.history.state import Receipt
from nsad.workspace.history.updates import Doubtful, gap_note
from nsad.workspace.home import Home
from nsad.workspace.project import Project
from nsad.workspace.records import LogEntry


@dataclass
class _Offer:
    """An export on its way into the history, kept until it is in or the user gives it up."""

    name: str
    log: EventLog | None
    doubt: str = ""
    remark: str = ""

    def add(self, history: History, insist: bool, on_progress: OnProgress) -> None:
        assert self.log is not None
        try:
            done = history.add(self.name, self.log, insist=insist, on_progress=on_progress)
        except Doubtful as doubt:
            self.doubt = str(doubt)
        else:
            self.log, self.doubt, self.remark = None, "", done.notes[0] if done.repeats else ""

    def start(self, history: History, insist: bool = False) -> None:
        work.start(history, "Adding the export", partial(self.add, history, insist))


def add_form(history: History) -> None:
    entries, key = history.exports(), f"offer-{history.project.id}"
    offer: _Offer | None = st.session_state.get(key)
    if offer and offer.doubt:
        text.notice(f"{offer.name} has not been added. {offer.doubt}", "warn")
        with st.container(horizontal=True):
            st.button("Leave it out", type="primary", on_click=st.session_state.pop, args=[key])
            st.button("Add it all the same", on_click=offer.start, args=[history, True])
        return
    if offer and offer.remark:
        text.notice(offer.remark)
    fresh = f"{history.project.id}-{entries[-1].id}-{id(offer)}"  # an empty form for each export
    with st.container() if len(entries) == 1 else st.expander("Add another export", key=fresh):
        if draft := ask_for_log(f"upload-{fresh}", "Add this export", history.reading):
            st.session_state[key] = offer = _Offer(draft.upload.name, draft.log())
            offer.start(history)
            st.rerun()
    for gap in history.gaps():
        text.notice(gap_note(gap), "warn")


def listing(history: History) -> None:
    entries = history.exports()[::-1]
    st.subheader("Exports", anchor=False)
    header = ["Export", "Covers", "What it did", "New", "Recurring", "Resolved"]
    with paged(entries, "exports-page", 8) as shown:
        text.show(text.table(header, map(_row, shown)))
    if len(entries) == 1:
        return
    with st.popover("Take an export back", key=f"back-{entries[0].id}-{len(entries)}"):
        names = {
            entry.id: f"{entry.name}, added {text.moment(entry.time)}" for entry in entries[:-1]
        }
        chosen = st.selectbox("Export", names, format_func=names.__getitem__, width=420)
        st.caption("The history is made again from the others. Decisions and verdicts stay.")
        taking = partial(history.take_back, next(one for one in entries if one.id == chosen))
        st.button("Take it back", on_click=work.start, args=[history, "Taking it back", taking])


def nightly_hint(project: Project) -> None:
    """A scheduler reaches only the projects of the person at this computer."""
    home = Home.from_environment()
    if project.path.parent == home.folder_of(None):
        with st.expander("Do this every night"):
            st.write("A scheduler can run this command, also while the app is open.")
            where = ["--workspace", str(home.path), "--out", "new.csv"]
            st.code(shlex.join(["nsad", "update", project.name, "export.csv", *where]), None)


def _row(entry: LogEntry) -> list[object]:
    receipt, covers = Receipt.from_json(entry.receipt), ""
    if receipt.span:
        first, last = (pd.Timestamp(instant, unit="us") for instant in receipt.span)
        covers = f"{first.day} {first:%b %Y} to {last.day} {last:%b %Y}"
    did = f"Not part of the history. {receipt.left_out}" if receipt.left_out else ""
    name = text.line(entry.name) + text.line(text.moment(entry.time), "quiet")
    return [name, covers, did or receipt.changes.sentence, *receipt.cases.values()]
