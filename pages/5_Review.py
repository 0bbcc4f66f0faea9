import streamlit as st

from nsad.ui import review_queue, steps
from nsad.ui.alignment import alignment
from nsad.ui.case_list import take_selection
from nsad.ui.case_view import case_view
from nsad.ui.downloads import downloads
from nsad.ui.progress import note_if_stale, require_outcome, require_run
from nsad.ui.review_queue import Desk
from nsad.ui.shell import page
from nsad.workspace.verdicts import Ledger

with page(steps.REVIEW) as visit:
    project = visit.require_project()
    run = require_run(project)
    note_if_stale(project, run)
    entries = {entry.id: entry for entry in project.logs()}
    log_key = f"review-log-{project.id}"
    if selection := take_selection():
        st.session_state[log_key] = selection.entry_id
        st.session_state["review-tab"] = "Cases"
    entry = project.first_log
    if len(entries) > 1:
        names = {id: f"{number}. {entries[id].name}" for number, id in enumerate(entries, 1)}
        entry = entries[
            st.selectbox(
                "Log",
                names,
                format_func=names.__getitem__,
                key=log_key,
                persist_state="session",
                width=400,
            )
        ]
    desk_key = f"desk-{project.id}-{entry.id}"
    if selection:
        st.session_state[desk_key] = Desk(scope=selection.title, selection=selection)
    desk = st.session_state.setdefault(desk_key, Desk())
    outcome = require_outcome(project, run, entry)
    ledger = Ledger(project.database)
    verdicts = ledger.in_force(outcome.log)

    cases, by_cause, export = st.tabs(
        ["Cases", "By cause", "Download"], key="review-tab", on_change="rerun"
    )
    if cases.open:
        with cases:
            queue = review_queue.filters(desk, outcome, verdicts)
            if desk.case is None and len(queue):
                desk.case = int(queue[0])
            left, right = st.columns([3, 7], gap="medium")
            with left:
                review_queue.heading(ledger, outcome, queue, verdicts)
                review_queue.rows(desk, outcome, queue, verdicts)
            if desk.case is not None:
                with right, st.container(key="case"):
                    following = outcome.next_case(queue, desk.case, verdicts)
                    go_next = None if following is None else lambda: desk.open(following)
                    case_view(project, outcome, desk.case, verdicts, go_next)
                    alignment(outcome, desk.case, run.recipe.settings.attributes)
    if by_cause.open:
        with by_cause:
            review_queue.causes(desk, outcome, verdicts)
    if export.open:
        with export:
            downloads(project, run, outcome)
