"""What surrounds every page. A deep link skips app.py, so each page opens this itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from nsad.errors import NsadError
from nsad.ui.shared import steps, text
from nsad.ui.shared.actions import show_refusal
from nsad.ui.shared.entrance import visitors_store
from nsad.ui.shared.progress import TRAINER, watch_briefly
from nsad.workspace.project import Project
from nsad.workspace.project_store import ProjectStore


@dataclass(frozen=True)
class Visit:
    store: ProjectStore
    project: Project | None

    def require_project(self) -> Project:
        if self.project is None:
            text.notice("There is no log yet. Load one first, or try a sample.")
            steps.LOAD.button("Go to Load")
            st.stop()
        return self.project


@contextmanager
def page(step: steps.Step) -> Iterator[Visit]:
    st.set_page_config(f"{step.label} · nsad", layout="wide", initial_sidebar_state=220)
    st.html(Path(__file__).with_name("style.css"))
    with _reporting_errors():
        store = visitors_store()
        st.title(step.title, anchor=False)
        project = _current_project(store)
        with st.sidebar:
            _navigation(project)
    with _reporting_errors():
        yield Visit(store, project)
    show_refusal()


@contextmanager
def _reporting_errors() -> Iterator[None]:
    try:
        yield
    except NsadError as error:
        text.notice(str(error), "bad")
        st.stop()


def _current_project(store: ProjectStore) -> Project | None:
    project, fault = None, ""
    if wanted := steps.wanted_project():
        try:
            project = store.open(wanted)
        except NsadError as error:
            fault = str(error)
    project = project or next(iter(store.survey()[0]), None)
    if fault:
        text.notice(f"{fault} This is '{project.name}'." if project else fault, "warn")
    steps.choose_project(project)
    return project


def _navigation(project: Project | None) -> None:
    text.show(
        text.line("nsad", "title"), text.line(project.name if project else "No log yet", "quiet")
    )
    for step in (steps.LOAD, steps.RULES, steps.FINE_TUNE, steps.RESULTS, steps.REVIEW):
        step.link()
    st.space("small")
    for step in (steps.OVERVIEW, steps.NEXT_MONTH, steps.PROJECTS):
        step.link()
    if project:
        TRAINER.ensure_pretrained(project)
        if (job := TRAINER.training(project)) and job.active:
            watch_briefly(job)
