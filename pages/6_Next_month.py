import streamlit as st

from nsad.ui.next_month.follow_up import follow_up
from nsad.ui.shared import steps, text
from nsad.ui.shared.actions import action
from nsad.ui.shared.readiness import require_outcome, require_run
from nsad.ui.shared.shell import page
from nsad.ui.shared.upload import ask_for_log

with page(steps.NEXT_MONTH) as visit:
    project = visit.require_project()
    run = require_run(project)
    st.write(
        "Score a newer export of the same process with this project's model and rules, without "
        "training again. Cases that have not changed keep their verdicts."
    )
    entries = project.logs()
    key = f"{project.id}-{entries[-1].id}"
    with st.container() if len(entries) == 1 else st.expander("Add another log", key=f"add-{key}"):
        if draft := ask_for_log(f"upload-{key}", "Score this log", entries[-1].options):
            project.add_log(draft.upload.name, draft.log(), draft.options)
            st.rerun()
    if len(entries) > 1:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            place = st.selectbox(
                "Log",
                range(len(entries) - 1, 0, -1),
                format_func=lambda at: f"{entries[at].name}, added {text.moment(entries[at].time)}",
                key=f"later-{key}",
                width=480,
            )
            with st.popover("Remove this log", key=f"remove-{key}-{len(entries)}"):
                st.button("Remove it", on_click=action(project.remove_later_log, entries[place]))
        earlier = require_outcome(project, run, entries[place - 1])
        follow_up(project, earlier, require_outcome(project, run, entries[place]))
