"""The choice of readable names, for a log whose activities are codes."""

from functools import partial

import streamlit as st

from nsad.ui.shared.actions import bound
from nsad.workspace.project import Project
from nsad.workspace.views.naming import choose_name_column, chosen_name_column, name_columns


def names_choice(project: Project) -> None:
    if columns := name_columns(project):
        choose = partial(choose_name_column, project)
        st.sidebar.selectbox(
            "Name the steps by",
            columns,
            index=None,
            placeholder="Codes only",
            **bound(f"names-{project.id}", chosen_name_column(project), choose),
        )
