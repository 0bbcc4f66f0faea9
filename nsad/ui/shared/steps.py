"""The pages, and the ways from one to another."""

from dataclasses import dataclass
from typing import NoReturn

import streamlit as st

from nsad.ui.shared.actions import act_on
from nsad.workspace.project import Project

_PROJECT = "project"


@dataclass(frozen=True)
class Step:
    script: str
    label: str
    icon: str
    title: str

    def link(self) -> None:
        st.page_link(self.script, label=self.label, icon=self.icon, query_params=_address())

    def go(self) -> NoReturn:
        st.switch_page(self.script, query_params=_address())

    def button(self, label: str, *, primary: bool = True) -> None:
        if st.button(
            label,
            type="primary" if primary else "secondary",
            icon=":material/arrow_forward:",
            icon_position="right",
        ):
            self.go()


LOAD = Step("pages/1_Load.py", "1 · Load", ":material/upload_file:", "Load a log")
RULES = Step("pages/2_Rules.py", "2 · Rules", ":material/checklist:", "Rare, but allowed?")
FINE_TUNE = Step(
    "pages/3_Fine-tune.py", "3 · Fine-tune", ":material/tune:", "Teach nsad your rules"
)
RESULTS = Step("pages/4_Results.py", "4 · Results", ":material/bar_chart:", "Results")
REVIEW = Step("pages/5_Review.py", "5 · Review", ":material/rate_review:", "Review the cases")
OVERVIEW = Step("pages/8_Overview.py", "Overview", ":material/dashboard:", "Overview")
NEXT_MONTH = Step("pages/6_Next_month.py", "Next month", ":material/update:", "Check a newer log")
PROJECTS = Step("pages/7_Projects.py", "Projects", ":material/folder:", "Your projects")


def wanted_project() -> str | None:
    """The address names the project, so that a reload or a second tab stays with it."""
    return st.query_params.get(_PROJECT) or st.session_state.get(_PROJECT)


def choose_project(project: Project | None) -> None:
    act_on(project.id if project else None)
    if project is None:
        st.session_state.pop(_PROJECT, None)
        st.query_params.pop(_PROJECT, None)
        return
    if st.session_state.get(_PROJECT) != project.id:
        project.mark_opened()
        st.session_state[_PROJECT] = project.id
    if st.query_params.get(_PROJECT) != project.id:
        st.query_params[_PROJECT] = project.id


def _address() -> dict[str, str]:
    id = wanted_project()
    return {_PROJECT: id} if id else {}
