"""The download buttons. A file is made only when its button is clicked."""

from functools import partial

import streamlit as st

from nsad.ui.shared import steps, text
from nsad.ui.shared.actions import download_button
from nsad.workspace.views.exports import EXPORTS, Export


def downloads(export: Export) -> None:
    for ending, (_, description, _) in EXPORTS.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            download(export, ending)
            st.write(description)
    steps.NEXT_MONTH.button("Later: check a newer log with this model", primary=False)


def download(export: Export, ending: str) -> None:
    label, _, make = EXPORTS[ending]
    name = text.file_name(export.title, ending)
    download_button(label, partial(make, export), name, icon=":material/download:", width=170)
