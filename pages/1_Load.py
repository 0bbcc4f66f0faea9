from functools import partial

import streamlit as st

from nsad.evaluation.samples import SAMPLES
from nsad.log.read.options import ReadOptions
from nsad.ui.load.log_summary import log_summary
from nsad.ui.shared import steps, text
from nsad.ui.shared.actions import action
from nsad.ui.shared.shell import Visit, page
from nsad.ui.shared.upload import ask_for_log
from nsad.workspace.once import Once
from nsad.workspace.project import Project


def choose_log(visit: Visit, key: str) -> None:
    once: Once[Project] = Once()

    def load_sample(name: str) -> None:
        steps.choose_project(once(lambda: visit.store.create_from_sample(SAMPLES[name])))

    st.subheader("Your own log", anchor=False)
    if draft := ask_for_log(f"upload-{key}", "Use this log", ReadOptions()):
        create = partial(visit.store.create, draft.upload.name, draft.log())
        steps.choose_project(draft.use_once(create))
        st.rerun()
    st.subheader("Or try a simulated one", anchor=False)
    for (name, sample), column in zip(SAMPLES.items(), st.columns(3, border=True), strict=True):
        with column:
            st.button(
                f"Try “{sample.title}”",
                key=f"try-{key}-{name}",
                on_click=action(load_sample, name),
                width="stretch",
            )
            text.show(text.line(sample.story, "quiet"))


with page(steps.LOAD) as visit:
    if visit.project is None:
        st.write(
            "nsad learns how your process normally runs and flags the cases that deviate. "
            "You tell it which rare paths are legitimate, and it stops flagging those."
        )
        choose_log(visit, "first")
    else:
        with st.expander("Start a new project with another log", key=f"new-{visit.project.id}"):
            choose_log(visit, visit.project.id)
        log_summary(visit.project)
