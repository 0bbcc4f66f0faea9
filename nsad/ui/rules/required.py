"""The rules that every case must keep, with their breaches, and those that nsad proposes."""

import streamlit as st

from nsad.declare.mining.proposals import DEADLINE
from nsad.declare.rule import Rule
from nsad.feedback.decisions import Requirement
from nsad.ui.rules.breaches import breach_view
from nsad.ui.rules.cases import show_more
from nsad.ui.rules.rule_card import Rulebook, requirement_row, rule_row
from nsad.ui.shared import text
from nsad.ui.shared.paging import paged
from nsad.workspace.views.evidence import proposed

_A_PAGE = 5


def required_rules(book: Rulebook) -> None:
    st.caption("A case that breaks one of these is flagged, however many others do the same.")
    register = book.project.decisions.register()
    if not register.required_rules:
        text.notice("No rule is required yet. Write one, or take one that nsad proposes.")
    broken = {rule: book.coverage(rule).violating.sum() for rule in register.required_rules}
    with paged(sorted(broken, key=broken.__getitem__, reverse=True), "required", _A_PAGE) as page:
        for slot, rule in enumerate(page):
            with st.container(border=True, key=f"required-{slot}", gap="xsmall"):
                if book.standing(Requirement(rule)):
                    requirement_row(book, rule, "required")
                else:
                    count = f"Ticked, and broken by {text.count(broken[rule])}"
                    rule_row(book, rule, "required", text.badge(count) if book.outcome else "")
                _breaches(book, rule, "required")


def proposed_rules(book: Rulebook) -> None:
    st.caption("Deadlines and four-eyes rules that nearly every case keeps. Require those it must.")
    with st.spinner("Looking for deadlines and four-eyes rules…"):
        found = proposed(book.entry)
    if not found:
        text.notice("This log shows no usual deadline, and no two steps that two people share out.")
    with paged(found, "proposed", _A_PAGE) as page:
        for slot, proposal in enumerate(page):
            with st.container(border=True, key=f"proposed-{slot}", gap="xsmall"):
                kind = text.badge("Deadline" if proposal.kind == DEADLINE else "Four eyes")
                kept = text.badge(f"Kept by {text.count(proposal.fulfilled)}", "info")
                requirement_row(book, proposal.rule, "proposed", kind + kept)
                _breaches(book, proposal.rule, "proposed")


def _breaches(book: Rulebook, rule: Rule, place: str) -> None:
    label = "Waits and breaches" if rule.time else "Breaches"
    if show_more({"breaches": label}, f"{place}-{rule}"):
        breach_view(book, rule, f"{place}-{rule}")
