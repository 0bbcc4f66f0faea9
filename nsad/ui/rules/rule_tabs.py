"""The four ways to a tick: by behaviour, from the full table, by hand, and from a file."""

import streamlit as st

from nsad.declare.decl import format_decl, parse_rule, read_decl
from nsad.declare.mining.grouping import Behaviour
from nsad.declare.mining.rule_table import DEFAULT_MAX_SUPPORT, DEFAULT_MIN_CONFIDENCE
from nsad.declare.rule import MAX_COUNT, Rule
from nsad.declare.templates import TEMPLATES
from nsad.log.read.source import Upload
from nsad.ui.rules.rule_card import Rulebook, rule_row
from nsad.ui.shared import charts, text
from nsad.ui.shared.actions import on_upload
from nsad.ui.shared.paging import paged
from nsad.workspace.evidence import coverage, mined, ranked_behaviours, search_rules, typical_cases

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


def _pattern(template: str) -> str:
    blanks = {"a": "A", "b": "B", "times": "N times", "times_or_more": " N times or more"}
    return f"{TEMPLATES[template].wording.format(**blanks)}  [{template}]"


def behaviour_cards(book: Rulebook) -> None:
    cards = st.container()
    st.caption("Missing something? Widen these filters, or write the rule yourself.")
    filters = _filters()
    with cards:
        st.caption(
            "Each card is something that few cases do, with its rare steps framed."
            + ("" if book.baseline else " The order may change once nsad has learnt the log.")
        )
        with st.spinner("Looking for rare behaviour…"):
            found = ranked_behaviours(book.log, *filters, book.baseline)
        if not found:
            text.notice("Nothing in this log is both this rare and this regular.")
        with paged(found, "cards", _CARDS_A_PAGE) as page:
            for slot, behaviour in enumerate(page):
                with st.container(border=True, key=f"card-{slot}", gap="xsmall"):
                    _card(book, behaviour)


def _card(book: Rulebook, behaviour: Behaviour) -> None:
    rule = behaviour.rule
    rare = (*rule.triggers, *behaviour.activities)
    example = typical_cases(book.log, behaviour.cases)[0][0]
    doubt = text.badge("Irregular: may be noise") if behaviour.regularity < _IRREGULAR else ""
    trace = text.trace(book.log.trace(example), rare, "For example")
    rule_row(book, rule, "card", book.counts(rule) + doubt + trace)
    book.signature(rule, "card")
    ticked = sum(other in book.approvals for other in behaviour.equivalents)
    views = {
        "cases": "Which cases",
        "map": "On the process map",
        "similar": f"{text.count(len(behaviour.equivalents), 'similar rule')}"
        + (f", {ticked} ticked" if ticked else ""),
    }
    view = st.pills(
        "Show more",
        [name for name in views if name != "similar" or behaviour.equivalents],
        format_func=views.__getitem__,
        key=f"more-{rule}",
        label_visibility="collapsed",
    )
    if view == "cases":
        book.cases_behind(rule, "card")
    elif view == "map":
        book.path_on_map(rule, rare)
    elif view == "similar":
        st.caption("These describe much the same cases. One tick is enough.")
        with paged(behaviour.equivalents, f"similar-{rule}", 5) as page:
            for other in page:
                rule_row(book, other, f"like-{rule}", book.counts(other))


def rule_table(book: Rulebook) -> None:
    filters = _filters()
    with st.spinner("Mining rules…"):
        every = mined(book.log, *filters)
    first, second, third = st.columns(3)
    activity = first.selectbox("Activity", book.log.activities, index=None, placeholder="Any")
    templates = second.multiselect("Pattern", TEMPLATES, format_func=_pattern, placeholder="Any")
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
    with plot:
        ticked = rules["rule"].isin([str(rule) for rule in book.approvals])
        charts.show(charts.support_and_confidence(rules, ticked), "rule-plot")


def rule_writer(book: Rulebook) -> None:
    st.caption("For a rare path that has no card, or for something that every case must do.")
    name = st.selectbox("Pattern", TEMPLATES, list(TEMPLATES).index("Response"), _pattern)
    template, (first, second) = TEMPLATES[name], st.columns(2)
    activities = [
        column.selectbox(label, book.log.activities, index=None, placeholder="Choose", key=label)
        for column, label in [(first, "Activity A"), (second, "Activity B")][: template.arity]
    ]
    count = second.number_input("N", 1, MAX_COUNT) if template.counted else 1
    chosen = tuple(filter(None, activities))
    if len(chosen) < template.arity:
        st.caption("Choose the activities to see which cases follow the rule.")
        return
    rule = Rule(name, chosen, count)
    with st.container(border=True, key="written"):
        follow = text.badge(f"Holds in {text.count(coverage(book.log, rule).fulfilled)}")
        rule_row(book, rule, "written", follow + book.counts(rule))
        book.signature(rule, "written")
        book.cases_behind(rule, "written")


def ticked_rules(book: Rulebook) -> None:
    def import_rules(upload: Upload) -> None:
        book.project.tick(read_decl(upload), f"Imported from {upload.name}")

    if not book.approvals:
        text.notice("No rule is ticked yet.")
    with paged(list(book.approvals), "ticked", _CARDS_A_PAGE) as page:
        for slot, rule in enumerate(page):
            with st.container(border=True, key=f"ticked-{slot}", gap="xsmall"):
                rule_row(book, rule, "ticked", book.counts(rule))
                book.signature(rule, "ticked")
    st.caption("A .decl file carries rules to another project, or to other Declare tools.")
    st.download_button(
        "Export as .decl",
        format_decl(book.approvals),
        text.file_name(book.project.name, ".decl"),
        on_click="ignore",
        disabled=not book.approvals,
    )
    st.file_uploader("Import a .decl file: its rules are ticked", **on_upload("decl", import_rules))
