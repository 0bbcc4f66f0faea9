"""Writing a rule by filling in a sentence."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from nsad.declare.rule import MAX_COUNT, Rule
from nsad.declare.templates import TEMPLATES
from nsad.declare.wording import UNITS
from nsad.feedback.decisions import Tick
from nsad.log.attributes import amount_candidates
from nsad.log.eventlog import RESOURCE, TIMESTAMP
from nsad.ui.rules import cases
from nsad.ui.rules.breaches import breach_view
from nsad.ui.rules.mined import pattern_name
from nsad.ui.rules.rule_card import Rulebook, requirement_row
from nsad.ui.shared import text
from nsad.workspace.views import controls

_ORDER = "Steps and their order"

Form = Callable[[Rulebook], Rule | None]  # None until it is filled in


def rule_writer(book: Rulebook) -> None:
    forms = _forms(book)
    kind = st.pills("Kind of rule", forms, default=_ORDER, required=True, **_kept(book, "kind"))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rule = forms[kind](book)
    if rule is None:
        st.caption("Fill in the rest to see which cases follow the rule.")
        return
    with st.container(border=True, key="written", gap="xsmall"):
        holds = text.badge(f"Holds in {text.count(book.coverage(rule).fulfilled)}", "info")
        requirement_row(book, rule, "written", holds)
        breach_view(book, rule, "written")
    if book.coverage(rule).covered.any() or book.standing(Tick(rule)):
        with st.container(border=True, key="written-tick", gap="xsmall"):
            _as_a_tick(book, rule)


def _as_a_tick(book: Rulebook, rule: Rule) -> None:
    with st.container(horizontal=True, wrap=False):
        text.show(
            text.line("Or tick it, if the cases that follow it take a rare but allowed path."),
            book.counts(rule),
        )
        book.box(Tick(rule), "written")
    book.allowed_causes(rule, "written")
    book.signature(Tick(rule), "written")
    if cases.show_more({"cases": "Which cases"}, "written"):
        cases.cases_of_tick(book, rule, "written")


def _forms(book: Rulebook) -> dict[str, Form]:
    """Those that this log has the columns for."""
    forms: dict[str, Form] = {_ORDER: _template}
    if TIMESTAMP in book.log.events:
        forms["Within … of …"] = _deadline
    if RESOURCE in book.log.events:
        forms["By different people"] = _four_eyes
        forms["Only by"] = partial(_staff, "Is done only by", controls.only_by)
        forms["Never by"] = partial(_staff, "Is never done by", controls.never_by)
    if amount_candidates(book.log):
        forms["Only when an amount is above …"] = _amount
    return forms


def _template(book: Rulebook) -> Rule | None:
    first = list(TEMPLATES).index("Response")
    name = st.selectbox("Pattern", TEMPLATES, first, pattern_name, **_kept(book, "pattern"))
    template = TEMPLATES[name]
    steps = [_step(book, f"Activity {letter}", letter) for letter in "AB"[: template.arity]]
    count = st.number_input("N", 1, MAX_COUNT, **_kept(book, "count")) if template.counted else 1
    return Rule(name, tuple(steps), count) if all(steps) else None


def _deadline(book: Rulebook) -> Rule | None:
    second = _step(book, "This step", "B")
    most = st.number_input("Comes within", 0.0, value=None, format="%g", **_kept(book, "most"))
    unit = st.selectbox(
        "Unit", list(UNITS)[::-1], 0, lambda unit: f"{UNITS[unit]}s", **_kept(book, "unit")
    )
    first = _step(book, "Of this step", "A")
    must_come = st.checkbox(
        "It must come",
        help="A case in which it never comes then breaks the rule too, once its time is up.",
        **_kept(book, "must-come"),
    )
    if not (first and second) or most is None or _is_one_step(first, second):
        return None
    return controls.deadline(first, second, most, unit, must_come=must_come)


def _four_eyes(book: Rulebook) -> Rule | None:
    first, second = _step(book, "Whoever does", "A"), _step(book, "Does not also do", "B")
    if not (first and second) or _is_one_step(first, second):
        return None
    return controls.by_different_people(first, second)


def _staff(label: str, make: Callable[[str, Sequence[str]], Rule], book: Rulebook) -> Rule | None:
    step = _step(book, "This step", "A")
    staff = controls.staff_of(book.log, step) if step else {}
    people = st.multiselect(
        label,
        staff,
        format_func=lambda person: f"{person} ({text.count(staff[person], 'time')})",
        placeholder="Choose",
        **_kept(book, f"{label}-{step}"),
    )
    return make(step, people) if step and people else None


def _amount(book: Rulebook) -> Rule | None:
    step = _step(book, "This step", "A")
    column = st.selectbox("Happens only when", amount_candidates(book.log), **_kept(book, "column"))
    side = st.selectbox("Is", ["above", "at most"], **_kept(book, "side"))
    limit = st.number_input("This limit", value=None, format="%.15g", **_kept(book, "limit"))
    if not step or limit is None:
        return None
    return controls.only_when(book.log, step, column, limit, above=side == "above")


def _step(book: Rulebook, label: str, slot: str) -> str:
    steps, kept = book.log.activities, _kept(book, slot)
    return st.selectbox(label, steps, None, book.names.of, placeholder="Choose", **kept) or ""


def _is_one_step(first: str, second: str) -> bool:
    if first == second:
        text.notice("Choose two different steps.", "warn")
    return first == second


def _kept(book: Rulebook, name: str) -> dict[str, Any]:
    return {"key": f"write-{name}-{book.project.id}", "persist_state": "session"}
