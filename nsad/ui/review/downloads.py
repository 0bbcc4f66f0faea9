"""The download buttons. A file is made only when its button is clicked."""

from functools import partial

import streamlit as st

from nsad.ui.shared import steps, text
from nsad.ui.shared.actions import download_button
from nsad.workspace.exports import EXPORTS, Export
from nsad.workspace.outcome import Outcome
from nsad.workspace.project import Project
from nsad.workspace.records import Run


def downloads(project: Project, run: Run, outcome: Outcome) -> None:
    for suffix, (label, description, make) in EXPORTS.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            download_button(
                label,
                partial(make, Export(project, run, outcome)),
                text.file_name(project.name, suffix),
                icon=":material/download:",
                width=170,
            )
            st.write(description)
    steps.NEXT_MONTH.button("Later: check a newer log with this model", primary=False)
