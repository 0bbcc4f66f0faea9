"""Why: when and where a cause, or a required rule's breaches, concentrate."""

import streamlit as st

from nsad.report.columns import columns
from nsad.report.why import NO_BLAME, NOTHING_STANDS_OUT
from nsad.ui.shared import text
from nsad.workspace.views.naming import Names
from nsad.workspace.views.outcome import Outcome
from nsad.workspace.views.overview import why_of


def why_button(outcome: Outcome, cause: str, names: Names, key: str) -> None:
    """Nothing is worked out until it is opened."""
    box = st.popover("Why?", key=f"why-{key}-{cause}", on_change="rerun")
    if box.open:
        with box, st.container(width=650, key=f"because-{key}-{cause}"):
            why(outcome, cause, names)


def why(outcome: Outcome, cause: str, names: Names) -> None:
    answer = why_of(outcome, cause)
    chart = columns(answer.over_time)
    text.show(
        text.line(answer.extent, "strong"),
        text.line("By the period in which a case began:", "quiet") if chart else "",
        chart,
    )
    with st.spinner("Looking for where it concentrates…"):
        strongest, others = answer.sentences
    text.show(text.bullets(map(names.rewrite, strongest)))
    if others:
        st.expander(f"{len(others)} more").html(text.bullets(map(names.rewrite, others)))
    st.caption(NO_BLAME if strongest else NOTHING_STANDS_OUT)
