"""Widgets that change what is stored."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from nsad.errors import NsadError
from nsad.log.read.source import Upload
from nsad.ui.shared import text

_REFUSAL = "refusal"


def action(change: Callable[..., object], *arguments: object) -> Callable[[], None]:
    """A widget's callback. Callbacks run before the page does, so a refusal is shown later."""

    def callback() -> None:
        try:
            change(*arguments)
        except NsadError as error:
            st.session_state[_REFUSAL] = str(error)

    return callback


def bound(key: str, stored: object, store: Callable[[Any], object]) -> dict[str, Any]:
    """The arguments that make a widget show a stored value and store each change.

    The value lives outside the widget, so it outlasts filters, page changes and other tabs.
    """
    if key not in st.session_state or st.session_state[key] != stored:
        st.session_state[key] = stored
    return {"key": key, "on_change": action(lambda: store(st.session_state[key]))}


def on_upload(key: str, use: Callable[[Upload], object]) -> dict[str, Any]:
    """The arguments that make an uploader hand over each file once."""

    def arrived() -> None:
        if file := st.session_state[key]:
            use(Upload(file.name, file.getvalue()))

    return {"key": key, "on_change": action(arrived)}


def show_refusal() -> None:
    if _REFUSAL in st.session_state:
        st.dialog("That did not work")(text.notice)(st.session_state.pop(_REFUSAL), "bad")
