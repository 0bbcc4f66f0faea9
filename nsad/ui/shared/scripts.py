"""The little that a page must do in the browser itself."""

import json

import streamlit as st
from streamlit.delta_generator import DeltaGenerator


def unseen(key: str) -> DeltaGenerator:
    """A container that takes no room on the page. Its CSS class is `st-key-unseen-KEY`."""
    return st.container(key=f"unseen-{key}")


def run(script: str, **values: str | int) -> None:
    """Runs JavaScript, with `values` as its constants."""
    constants = json.dumps(values).replace("<", "\\u003c")
    block = f"{{ const {{{', '.join(values)}}} = {constants}; {script} }}"
    st.html(f"<script>{block}</script>", unsafe_allow_javascript=True)
