import streamlit as st

from nsad.ui.rules import causes, mined, register, required, writer
from nsad.ui.rules.rule_card import Rulebook
from nsad.ui.shared import steps, text
from nsad.ui.shared.naming import names_choice
from nsad.ui.shared.shell import page

TABS = {
    "Rare behaviour": mined.behaviour_cards,
    "Causes of the flags": causes.flag_causes,
    "All rules": mined.rule_table,
    "Write a rule": writer.rule_writer,
    "Proposed rules": required.proposed_rules,
    "Required rules": required.required_rules,
    "Decisions": register.decisions,
}

with page(steps.RULES) as visit:
    project = visit.require_project()
    names_choice(project)
    book = Rulebook.of(project)
    st.write("**Tick what your process allows.** Leave mistakes unticked, so they stay flagged.")
    with st.bottom, st.container(horizontal=True, vertical_alignment="center", key="rules-footer"):
        text.show(register.tally(book))
        steps.FINE_TUNE.button("Next: fine-tune")
    tabs = st.tabs(list(TABS), key="rules-tab", on_change="rerun")
    for tab, draw in zip(tabs, TABS.values(), strict=True):
        if tab.open:
            with tab:
                draw(book)
