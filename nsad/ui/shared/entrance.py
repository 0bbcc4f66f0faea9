"""The access check that every page starts with."""

import streamlit as st

from nsad.errors import NsadError
from nsad.ui.shared import scripts, text
from nsad.workspace.access import Gate, is_private_visit, secret_of
from nsad.workspace.home import Home
from nsad.workspace.project_store import ProjectStore

_TICKET = "nsad_ticket"
_TICKET_SECONDS = 180 * 24 * 3600
# A reload forgets the session, and Streamlit cannot set cookies. It also knows them only as `seen`
# when this tab connected: if another tab has named the browser since, that name must hold.
_KEEP_TICKET = """
const held = document.cookie.match(`(?:^|; )${name}=([^;]*)`)?.[1] ?? "";
if (held && held !== seen && !held.startsWith(ticket.split(".")[0])) location.reload();
else if (!held.startsWith(ticket))
    document.cookie = `${name}=${ticket}; path=/; max-age=${seconds}; samesite=lax`;
"""


def visitors_store() -> ProjectStore:
    """Goes no further than a passcode form until the visitor may come in."""
    home = Home.from_environment()
    private = is_private_visit(st.get_option("server.address"), st.context.headers)
    if private and not home.chosen_passcode:
        return ProjectStore(home.folder_of(None))
    cookie = st.context.cookies.get(_TICKET, "")
    # A browser gets its secret before the passcode is asked, so that all its tabs are one visitor.
    secret = secret_of(cookie)
    ticket = st.session_state.setdefault(_TICKET, cookie if cookie.startswith(secret) else secret)
    if ticket != cookie:
        with scripts.unseen(_TICKET):
            scripts.run(
                _KEEP_TICKET, ticket=ticket, seen=cookie, name=_TICKET, seconds=_TICKET_SECONDS
            )
    visitor = home.gate().visitor(ticket)
    if visitor is None:
        _ask_for_passcode(home.gate(), ticket)
        st.stop()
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
