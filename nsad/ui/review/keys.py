"""Keys that act one after another, however quickly they are typed."""

from collections.abc import Callable, Mapping
from pathlib import Path

import streamlit as st

from nsad.ui.shared import scripts
from nsad.ui.shared.actions import action

COMMENT_KEY = "c"
_WIDGET, _DONE = "review-keys", "review-keys-done"

_listener = st.components.v2.component(
    "review_keys", js=Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
)


def listen(actions: Mapping[str, Callable[[], None]]) -> None:
    def act() -> None:
        for stamp, key in st.session_state[_WIDGET].get("pressed") or []:
            if stamp > st.session_state.get(_DONE, 0) and key in actions:
                action(actions[key])()
                st.session_state[_DONE] = stamp

    data = {"keys": list(actions), "comment": COMMENT_KEY, "done": st.session_state.get(_DONE, 0)}
    with scripts.unseen("keys"):
        _listener(key=_WIDGET, data=data, on_pressed_change=action(act))
