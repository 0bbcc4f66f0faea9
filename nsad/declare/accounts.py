"""What happened in a case that offends against a rule, in plain words.

Cases with the same facts share a sentence, so each distinct one is worded once.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nsad.declare.conditions import (
    SECONDS,
    WAITING,
    WORKING,
    Comparison,
    Condition,
    Duration,
    Field,
    TimeLimit,
)
from nsad.declare.offences import NO_EVENT, Offences, counts, misplaced
from nsad.declare.rule import Rule
from nsad.declare.templates import FORWARD, Link, Reach
from nsad.declare.values import MISSING, Values, event_of
from nsad.declare.wording import (
    UNNAMED,
    Subjects,
    column_name,
    describe,
    describe_limit,
    how_often,
    is_person,
    noun,
    number,
    provisos,
    span,
    subject_of,
    subjects_of,
)
from nsad.log.eventlog import Floats, Integers

Texts = NDArray[np.object_]

_MOST_DECIMALS = 12
_LACKING = {
    Reach.ANYWHERE: "The case has {own} but no {other}.",
    Reach.LATER: "{other} never came after {own}.",
    Reach.EARLIER: "{own} came without {other} before it.",
    Reach.NEXT: "The case ends with {own}, and no {other} follows.",
    Reach.PREVIOUS: "The case starts with {own}, without {other} before it.",
    Reach.BEFORE_REPEAT: "{other} never came after {own}.",
    Reach.SINCE_LAST: "{own} came without {other} before it.",
}
_DISPLACED = {  # another event stands where the target had to be
    Reach.NEXT: "The step after {own} was {instead}, not {other}.",
    Reach.PREVIOUS: "The step before {own} was {instead}, not {other}.",
    Reach.BEFORE_REPEAT: "{own} came again before {other} had followed.",
    Reach.SINCE_LAST: "{own} came again without {other} in between.",
}
_MISPLACED = {  # by whether the target came too soon
    True: "{other} came before {own}, and not after it.",
    False: "{other} came after {own}, and not before it.",
}


def account(values: Values, rule: Rule, offences: Offences) -> Texts:
    """A sentence or a few for each offence."""
    if not rule.links:
        return _of_counts(values, rule, offences)
    texts = np.empty(len(offences.cases), dtype=object)
    for place, link in enumerate(rule.links):
        for paired, tell in ((True, _of_pairs), (False, _of_gaps)):
            rows = (offences.links == place) & ((offences.targets != NO_EVENT) == paired)
            if rows.any():
                texts[rows] = tell(values, rule, link, offences.take(rows))
    return texts


def _of_pairs(values: Values, rule: Rule, link: Link, offences: Offences) -> Texts:
    activations, targets = offences.activations, offences.targets
    own, other = subjects = subjects_of(rule, link)
    directly = "directly " if link.reach in (Reach.NEXT, Reach.PREVIOUS) else ""

    def order(direction: int, apart: float) -> str:
        if direction == 0:
            return f"The case has {own}."
        first, second = (own, other) if direction > 0 else (other, own)
        if rule.time is None:
            return f"{second} came {directly}after {first}."
        limit = _limit(rule.time, apart, link.wanted)
        return f"{second} came {span(apart, rule.time.unit)} after {first}.{limit}"

    apart = np.zeros(len(targets))
    if time := rule.time:
        exact = values.apart(activations, targets, time.unit)
        [apart] = _rounded([exact], [time.least, time.most], decimals=1)
    texts = _each(order, np.sign(targets - activations), apart)
    if rule.reflexive:
        subjects = UNNAMED
    texts += _evidence(values, [rule.activation, rule.target], subjects, activations, targets)
    if link.wanted and rule.target:
        unmet = ~values.holds(rule.target, activations, targets)
        texts[unmet] += f" The rule asks that {describe(rule.target, subjects)}."
    return texts


def _of_gaps(values: Values, rule: Rule, link: Link, offences: Offences) -> Texts:
    traces, names, activations = values.log.traces, values.log.activities, offences.activations
    own, other = subjects = subjects_of(rule, link)
    places, lengths = activations - traces.offsets[offences.cases], traces.lengths[offences.cases]
    beside = activations + (1 if link.reach == Reach.NEXT else -1)
    if link.reach == Reach.SINCE_LAST:
        events = values.events_of(rule.activities[link.trigger])
        events = events[values.holds(rule.activation, events, events)]
        displaced = np.searchsorted(events, activations) > np.searchsorted(
            events, activations - places
        )
    else:
        displaced = places > 0 if link.reach == Reach.PREVIOUS else offences.positions <= lengths

    def gap(displaced: bool, instead: int, astray: bool) -> str:
        if astray:
            return _MISPLACED[link.reach in FORWARD].format(own=own, other=other)
        wording = (_DISPLACED if displaced and link.reach in _DISPLACED else _LACKING)[link.reach]
        return wording.format(own=own, other=other, instead=f"'{names[instead]}'")

    astray = misplaced(values, rule, offences) != NO_EVENT
    texts = _each(gap, displaced, traces.values.take(beside, mode="clip"), astray)
    if rule.time and rule.has_deadline:
        texts += f" The limit is {span(rule.time.most, rule.time.unit)}."
    return texts + _evidence(values, [rule.activation], subjects, activations, activations)


def _of_counts(values: Values, rule: Rule, offences: Offences) -> Texts:
    """For rules without links, which count events or look at the first or the last."""
    traces, names, cases = values.log.traces, values.log.activities, offences.cases
    first, second = f"'{rule.activities[0]}'", f"'{rule.activities[-1]}'"
    events = values.events_of(rule.activities[0])
    events = events[counts(values, rule, events)]
    tallies = np.bincount(traces.owners[events], minlength=len(traces))[cases]
    at_start = rule.template in ("Init", "Not Init")
    edges = traces.offsets[cases] if at_start else traces.offsets[cases + 1] - 1
    proviso = provisos(rule)

    def tally(times: int, edge: int, settled: bool) -> str:
        if rule.template in ("Init", "End", "Not Init", "Not End"):
            said = f"The case {'starts' if at_start else 'ends'} with '{names[edge]}'"
            negated = rule.template.startswith("Not")
            return f"{said}{proviso}." if negated else f"{said}, not with {first}{proviso}."
        if len(rule.activities) == 2:
            which = f"both {first} and {second}" if settled else f"neither {first} nor {second}"
            return f"The case has {which}{proviso}."
        if times == 0:
            return f"The case has no {first}{proviso}."
        if rule.template == "Absence" and rule.count == 1:
            return f"The case has {first}{proviso}."
        return f"The case has {first} {how_often(times)}{proviso}."

    shown = offences.activations
    texts = _each(tally, tallies, traces.values[edges], shown != NO_EVENT)
    rows = np.flatnonzero(np.isin(shown, events))
    if not len(rows):
        return texts
    if rule.template == "Absence" and rule.count == 1 and rule.activation and not rule.time:
        texts[rows] = ""  # the values say it better than the condition that they meet
    evidence = _evidence(values, [rule.activation], (first, first), shown[rows], shown[rows])
    texts[rows] = _each(str.strip, texts[rows] + evidence)
    return texts


def _evidence(
    values: Values,
    conditions: list[Condition | None],
    subjects: Subjects,
    activations: Integers,
    targets: Integers,
) -> Texts:
    """The values that the conditions look at, each as a sentence with a space before it."""
    texts = np.full(len(activations), "", dtype=object)
    units: dict[Field, str | None] = {}  # None for a field that is read as a name
    limits: list[tuple[float, str]] = []
    for test in (test for condition in filter(None, conditions) for test in condition.tests()):
        numeric, unit = isinstance(test, Comparison) and test.ranks, "s"
        if isinstance(test, Comparison) and not isinstance(limit := test.right, Field):
            amount, unit = (
                (limit.amount, limit.unit) if isinstance(limit, Duration) else (limit, unit)
            )
            limits.append((amount, unit))
            numeric = True
        for field in test.fields:
            timed = field.column in (WAITING, WORKING)
            units.setdefault(field, unit if numeric or timed else None)
    amounts = _amounts(values, units, limits, activations, targets)
    for field, in_unit in units.items():
        if in_unit is None:
            codes, names = values.names(field.column)
            events = event_of(field, activations, targets)
            texts += _each(partial(_name, field, subjects, names.tolist()), codes[events])
        else:
            texts += _each(partial(_amount, field, subjects, in_unit), amounts[field])
    return texts


def _amounts(
    values: Values,
    units: dict[Field, str | None],
    limits: list[tuple[float, str]],
    activations: Integers,
    targets: Integers,
) -> dict[Field, Floats]:
    """Of the fields that have a unit, rounded together, as one may be the other's limit."""
    exact, marks = {}, []
    for field, unit in units.items():
        if unit:
            exact[field] = values.numbers(field.column, unit)[event_of(field, activations, targets)]
            marks += [limit * (SECONDS[own] / SECONDS[unit]) for limit, own in limits]
    return dict(zip(exact, _rounded([*exact.values()], marks), strict=True)) if exact else {}


def _name(field: Field, subjects: Subjects, names: list[str], code: int) -> str:
    subject = subject_of(field, subjects)
    if code == MISSING:
        return _sentence(f"{subject} has no {column_name(field.column)}")
    if is_person(field.column):
        return _sentence(f"{subject} was done by {names[code]}")
    return _sentence(f"{noun(field, subjects)} is '{names[code]}'")


def _amount(field: Field, subjects: Subjects, unit: str, amount: float) -> str:
    if np.isnan(amount):
        return _sentence(f"{noun(field, subjects)} is missing or no number")
    timed = field.column in (WAITING, WORKING)
    said = span(amount, unit) if timed else number(amount)
    return _sentence(f"{noun(field, subjects)} is {said}")


def _sentence(clause: str) -> str:
    return f" {clause[0].upper()}{clause[1:]}."


def _rounded(amounts: list[Floats], limits: Iterable[float], decimals: int = 2) -> Floats:
    """With more decimals where one would change sides: of a limit, of zero or of another amount."""
    marks = {0, *limits}

    def sides(rows: Floats) -> NDArray[np.bool_]:
        others = [*rows, *marks]
        return np.concatenate([side for other in others for side in (rows < other, rows > other)])

    shown = exact = np.array(amounts)
    true_sides = sides(exact)
    for places in range(_MOST_DECIMALS, decimals - 1, -1):
        rounded = exact.round(places)
        shown = np.where((sides(rounded) == true_sides).all(axis=0), rounded, shown)
    return shown


def _limit(limit: TimeLimit, apart: float, wanted: bool) -> str:
    if not wanted:
        return f" The rule forbids that {describe_limit(limit)}."
    if apart > limit.most:
        return f" The limit is {number(limit.most)}."
    return f" The minimum is {number(limit.least)}." if apart < limit.least else ""


def _each(word: Callable[..., str], *facts: NDArray[Any]) -> Texts:
    keys = np.zeros(len(facts[0]), dtype=np.int64)
    for fact in facts:
        codes, distinct = pd.factorize(fact, use_na_sentinel=False)
        keys = keys * len(distinct) + codes
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    rows = zip(*(fact[firsts].tolist() for fact in facts), strict=True)
    return np.array([word(*row) for row in rows], dtype=object)[places]
