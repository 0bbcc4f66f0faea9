"""The mined rules: as cards of rare behaviour, and as a full table."""

import streamlit as st

from nsad.declare.decl import parse_rule
from nsad.declare.mining.grouping import Behaviour
from nsad.declare.mining.rule_table import DEFAULT_MAX_SUPPORT, DEFAULT_MIN_CONFIDENCE
from nsad.declare.templates import TEMPLATES
from nsad.feedback.decisions import Tick
from nsad.ui.rules import cases
from nsad.ui.rules.rule_card import Rulebook, rule_row
from nsad.ui.shared import charts, text
from nsad.ui.shared.answers import cases_button
from nsad.ui.shared.paging import paged
from nsad.workspace.views.evidence import (
    Cards,
    mined,
    ranked_behaviours,
    search_rules,
    typical_cases,
)

_SUPPORTS = sorted({0.001, 0.002, 0.005, 0.01, 0.02, 0.1, 0.2, 0.5, 1.0, DEFAULT_MAX_SUPPORT})
_CONFIDENCES = sorted({0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1.0, DEFAULT_MIN_CONFIDENCE})
_ORDERS = {"Most useful": None, "Rarest": ("support", True), "Most reliable": ("confidence", False)}
_IRREGULAR = 0.4
_CARDS_A_PAGE = 10


def _filters() -> tuple[float, float]:
    left, right = st.columns(2, gap="large")
    support = left.select_slider(
        "Rare: concerns at most this share of cases (support)",
        _SUPPORTS,
        DEFAULT_MAX_SUPPORT,
        text.share,
        key="support",
        persist_state="session",
    )
    confidence = right.select_slider(
        "Reliable: holds in at least this share of them (confidence)",
        _CONFIDENCES,
        DEFAULT_MIN_CONFIDENCE,
        text.share,
        key="confidence",
        persist_state="session",
    )
    return support, confidence


def pattern_name(template: str) -> str:
    blanks = {"a": "A", "b": "B", "times": "N times", "times_or_more": " N times or more"}
    return f"{TEMPLATES[template].wording.format(**blanks)}  [{template}]"


def behaviour_cards(book: Rulebook) -> None:
    cards = st.container()
    st.caption("Missing something? Widen these filters, or write the rule yourself.")
    filters = _filters()
    with cards:
        with st.spinner("Looking for rare behaviour…"):
            found = ranked_behaviours(book.project, *filters)
        st.caption(
            "Each card is something that few cases do, with its rare steps framed. "
            + _reach(found, learnt=book.outcome is not None)
        )
        if not found.behaviours:
            text.notice("Nothing in this log is both this rare and this regular.")
        with paged(found.behaviours, "cards", _CARDS_A_PAGE) as page:
            for slot, behaviour in enumerate(page):
                with st.container(border=True, key=f"card-{slot}", gap="xsmall"):
                    _card(book, behaviour)


def _reach(cards: Cards, *, learnt: bool) -> str:
    if not learnt:
        return "What a tick would clear shows once nsad has learnt the log."
    if not cards.flagged:
        return "nsad finds no case unusual."
    return (
        f"**Their ticks clear {cards.clearable:,} of the {cards.flagged:,} unusual cases. "
        "To answer the rest, open “Causes of the flags”.**"
        if cards.clearable < cards.flagged
        else "Those that clear most flags come first."
    )


def _card(book: Rulebook, behaviour: Behaviour) -> None:
    rule, tick = behaviour.rule, book.standing(Tick(behaviour.rule))
    rare = (*rule.triggers, *behaviour.activities)
    details = book.counts(rule)
    if behaviour.regularity < _IRREGULAR:
        details += text.badge("Irregular: may be noise")
    if behaviour.condition:
        said = book.names.rewrite(behaviour.condition)
        details += text.line(f"{said} A tick allows the path there, and flags it elsewhere.")
    typical = typical_cases(book.log, behaviour.cases)[0][0]
    rule_row(book, rule, "card", details + cases.example(book, typical, rare, "For example"))
    book.allowed_causes(rule, "card")
    book.signature(Tick(rule), "card")
    views = {"cases": "Which cases", "map": "On the process map"}
    if similar := behaviour.equivalents:
        ticked = sum(bool(book.standing(Tick(other))) for other in similar)
        views["similar"] = text.count(len(similar), "similar rule")
        views["similar"] += f", {ticked} ticked" if ticked else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        view = cases.show_more(views, str(rule))
        if tick and book.outcome:
            cases_button(book.outcome, tick, "card")
    if view == "cases":
        cases.cases_of_tick(book, rule, "card")
    elif view == "map":
        cases.on_map(book, behaviour.cases, rare)
    elif view == "similar":
        st.caption("These describe much the same cases. One tick is enough.")
        with paged(similar, f"similar-{rule}", 5) as page:
            for other in page:
                rule_row(book, other, f"like-{rule}", book.counts(other))


def rule_table(book: Rulebook) -> None:
    filters = _filters()
    with st.spinner("Mining rules…"):
        every = mined(book.entry, *filters)
    first, second, third = st.columns(3)
    activity = first.selectbox(
        "Activity", book.log.activities, None, book.names.of, placeholder="Any"
    )
    templates = second.multiselect(
        "Pattern", TEMPLATES, format_func=pattern_name, placeholder="Any"
    )
    order = _ORDERS[third.selectbox("Order", _ORDERS)]
    rules = search_rules(every, activity, templates)
    if order:
        rules = rules.sort_values(order[0], ascending=order[1], kind="stable")
    if every.attrs["left_out"]:
        more = text.count(every.attrs["left_out"], "weaker rule")
        text.notice(f"{more} are left out. Tighten the two sliders to see them all.", "warn")
    listing, plot = st.columns([3, 2], gap="large")
    with listing, paged(range(len(rules)), "rules", _CARDS_A_PAGE) as page:
        text.show(text.line(text.count(len(rules), "rule"), "quiet"))
        for slot, row in enumerate(rules.iloc[list(page)].itertuples()):
            rule = parse_rule(row.rule)
            figures = f"Support {text.share(row.support)}, confidence {text.share(row.confidence)}"
            with st.container(key=f"rule-{slot}"):
                rule_row(book, rule, "table", text.badge(figures) + book.counts(rule))
                if book.standing(Tick(rule)):
                    book.allowed_causes(rule, "table")
    with plot:
        ticked = rules["rule"].isin([str(t.rule) for t in book.project.decisions.register().ticks])
        charts.show(charts.support_and_confidence(rules, ticked), "rule-plot")
