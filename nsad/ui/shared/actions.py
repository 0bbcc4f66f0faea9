"""Widgets that do something, and say so if it cannot be done."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import WeakSet

import streamlit as st

from nsad.errors import NsadError
from nsad.log.read.source import Upload
from nsad.ui.shared import scripts, text

_REFUSAL, _ACTIONS, _ACTED_ON = "refusal", "actions", "acted-on"
_CLICK_WHEN_DRAWN = """
const looking = setInterval(() => {
    const button = document.querySelector(`.st-key-unseen-${key} button:enabled`);
    if (button) clearInterval(looking), button.click();
}, 50);
"""


@dataclass(eq=False)
class _Action:
    change: Callable[[], object] | None

    def __call__(self) -> None:
        try:
            if self.change:
                self.change()
        except NsadError as error:
            st.session_state[_REFUSAL] = str(error)
        except OSError as error:
            st.session_state[_REFUSAL] = f"The server's disk cannot be used: {error.strerror}."


def action(change: Callable[..., object], *arguments: object) -> Callable[[], None]:
    """A widget's callback. Callbacks run before the page does, so a refusal is shown later."""
    callback = _Action(partial(change, *arguments))
    st.session_state.setdefault(_ACTIONS, WeakSet()).add(callback)
    return callback


def act_on(project_id: str | None) -> None:
    """Lets go of another project's callbacks, which Streamlit would keep with its logs for good."""
    if st.session_state.get(_ACTED_ON) != project_id:
        for callback in st.session_state.pop(_ACTIONS, ()):
            callback.change = None
        st.session_state[_ACTED_ON] = project_id


def bound(key: str, stored: object, store: Callable[[Any], object]) -> dict[str, Any]:
    """The arguments that make a widget show a stored value and store each change.

    The value lives outside the widget, so it outlasts filters, page changes and other tabs.
    If the widget can move on the page, also make the value its default: the browser may then fall
    back on the default, and send that as a change.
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


def download_button(label: str, make: Callable[[], bytes], file_name: str, **look: Any) -> None:
    """Makes its file only when clicked.

    Streamlit's own button can do that too, but it hides why a file could not be made, and stops
    working when the session is lost to a restart or a laptop's sleep.
    """

    def send() -> None:
        with st.spinner("Making the file…"):
            data = make()
        with scripts.unseen(key := secrets.token_hex(8)):
            st.download_button("Save", data, file_name, key=key, on_click="ignore")
            scripts.run(_CLICK_WHEN_DRAWN, key=key)

    with st.container(width="content"):
        if st.button(label, **look):
            action(send)()


def show_refusal() -> None:
    if _REFUSAL in st.session_state:
        st.dialog("That did not work")(text.notice)(st.session_state.pop(_REFUSAL), "bad")
