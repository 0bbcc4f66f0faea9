import streamlit as st

from nsad.ui.next_month import exports, work
from nsad.ui.next_month.follow_up import follow_up
from nsad.ui.next_month.process_changes import learn_again_form, process_changes
from nsad.ui.shared import steps
from nsad.ui.shared.readiness import require_run
from nsad.ui.shared.shell import page
from nsad.workspace.history.history import History
from nsad.workspace.records import PERIOD

with page(steps.NEXT_MONTH) as visit:
    project = visit.require_project()
    require_run(project)
    history = History(project)
    st.write(
        "**Add a newer export** of the same process. It joins this project's history, whether it "
        "repeats earlier rows or holds only new ones. Unchanged cases keep their verdicts."
    )
    work.await_history(history)
    exports.add_form(history)
    if len(history.exports()) > 1 or project.first_log.role == PERIOD:
        process_changes(history)
        learn_again_form(history)
        follow_up(history)
        exports.listing(history)
    exports.nightly_hint(project)
