import streamlit as st

from nsad.ui.rules import rule_tabs
from nsad.ui.rules.rule_card import Rulebook
from nsad.ui.shared import steps, text
from nsad.ui.shared.shell import page

TABS = {
    "Rare behaviour": rule_tabs.behaviour_cards,
    "All rules": rule_tabs.rule_table,
    "Write a rule": rule_tabs.rule_writer,
    "Ticked rules": rule_tabs.ticked_rules,
}

with page(steps.RULES) as visit:
    book = Rulebook.of(visit.require_project())
    st.write("**Tick what your process allows.** Leave mistakes unticked, so they stay flagged.")
    with st.bottom, st.container(horizontal=True, vertical_alignment="center", key="rules-footer"):
        st.markdown(f"**{text.count(len(book.approvals), 'rule')} ticked**", width="content")
        steps.FINE_TUNE.button("Next: fine-tune")
    tabs = st.tabs(list(TABS), key="rules-tab", on_change="rerun")
    for tab, draw in zip(tabs, TABS.values(), strict=True):
        if tab.open:
            with tab:
                draw(book)
