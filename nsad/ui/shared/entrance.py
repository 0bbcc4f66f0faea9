"""The access check that every page starts with."""

import json

import streamlit as st

from nsad.errors import NsadError
from nsad.ui.shared import text
from nsad.workspace.access import Gate, is_private_visit
from nsad.workspace.home import Home
from nsad.workspace.project_store import ProjectStore

_TICKET = "nsad_ticket"
_TICKET_SECONDS = 180 * 24 * 3600


def visitors_store() -> ProjectStore:
    """Goes no further than a passcode form until the visitor may come in."""
    home = Home.from_environment()
    private = is_private_visit(st.get_option("server.address"), st.context.headers)
    if private and not home.chosen_passcode:
        return ProjectStore(home.folder_of(None))
    cookie = st.context.cookies.get(_TICKET, "")
    ticket = st.session_state.get(_TICKET, cookie)
    visitor = home.gate().visitor(ticket)
    if visitor is None:
        _ask_for_passcode(home.gate(), ticket)
        st.stop()
    if ticket != cookie:  # a reload forgets the session, and Streamlit cannot set cookies
        value = json.dumps(f"{_TICKET}={ticket}; path=/; max-age={_TICKET_SECONDS}; samesite=lax")
        with st.container(key="unseen"):
            st.html(f"<script>document.cookie = {value}</script>", unsafe_allow_javascript=True)
    return ProjectStore(home.folder_of(visitor))


def _ask_for_passcode(gate: Gate, old_ticket: str) -> None:
    st.title("Welcome to nsad")
    with st.form("passcode", width=460):
        guess = st.text_input("Passcode", type="password", autocomplete="off")
        st.caption("Ask your host. It is printed in the terminal where nsad was started.")
        if st.form_submit_button("Enter", type="primary"):
            try:
                st.session_state[_TICKET] = gate.admit(guess, st.context.ip_address, old_ticket)
                st.rerun()
            except NsadError as error:
                text.notice(str(error), "bad")
