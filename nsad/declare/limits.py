"""The waits and values that a rule's limits are compared with."""

from dataclasses import dataclass

import numpy as np

from nsad.declare.conditions import ACTIVATION, Comparison, Condition, Duration, Field
from nsad.declare.offences import NO_EVENT, Offences, Pairing
from nsad.declare.rule import Rule
from nsad.declare.values import Values
from nsad.declare.wording import UNITS, column_name
from nsad.log.eventlog import EventLog, Floats, Integers


@dataclass(frozen=True, eq=False)
class Measured:
    label: str  # for the axis of a histogram
    values: Floats  # one for each activation that has one
    cases: Integers  # of each value
    limits: tuple[float, ...]  # in the same unit


def measured(log: EventLog, rule: Rule) -> Measured | None:
    """For the rule's time window, or else its first comparison. None if it has neither."""
    values = Values(log)
    values.require(rule)
    tests = [*_comparisons(rule.activation), *_comparisons(rule.target)]
    if rule.time:
        activations, targets = _pairs(values, rule, with_targets=True)
        found = values.apart(activations, targets, rule.time.unit)
        ends = ((rule.time.least, rule.time.least > 0), (rule.time.most, rule.has_deadline))
        limits = tuple(float(end) for end, binds in ends if binds)
        return _known(log, f"{UNITS[rule.time.unit]}s", found, activations, limits)
    if not tests:
        return None
    test = tests[0]
    # The histogram shows both sides of the limit, so the conditions must not thin it out.
    paired = any(field.event != ACTIVATION for field in test.fields)
    activation = None if test in _comparisons(rule.activation) else rule.activation
    bare = Rule(rule.template, rule.activities, rule.count, activation)
    activations, targets = _pairs(values, bare, with_targets=paired)
    left, right = values.sides(test, activations, targets)
    label, limit = column_name(test.left.column), test.right
    if isinstance(limit, Field):
        label = f"{label} minus {column_name(limit.column)}"
        return _known(log, label, left - right, activations, (0.0,))
    if isinstance(limit, Duration):
        label, limit = f"{label} in {UNITS[limit.unit]}s", limit.amount
    return _known(log, label, left, activations, (float(limit),))


def overshoots(values: Values, rule: Rule, offences: Offences) -> Floats:
    """How far each offence is from keeping the limit that it breaks; NaN if it breaks none."""
    found = np.full(len(offences.cases), np.nan)
    wanted = bool(rule.links) and rule.links[0].wanted
    rows = np.flatnonzero((offences.targets if rule.links else offences.activations) != NO_EVENT)
    activations, targets = offences.activations[rows], offences.targets[rows]
    tests = _comparisons(rule.target) + ([] if wanted else _comparisons(rule.activation))
    for test in reversed(tests):
        left, right = values.sides(test, activations, targets)
        to_blame = (values.holds(test, activations, targets) != wanted) & ~np.isnan(left - right)
        found[rows[to_blame]] = np.abs(left - right)[to_blame]
    if limit := rule.time:
        since = targets if rule.links else values.log.traces.offsets[offences.cases[rows]]
        apart = values.apart(activations, since, limit.unit)
        outside = np.maximum(apart - limit.most, limit.least - apart)
        if wanted:
            found[rows[outside > 0]] = outside[outside > 0]
        else:
            inside = limit.most - apart if limit.has_deadline else apart - limit.least
            found[rows] = np.where(np.isnan(found[rows]) & (outside <= 0), inside, found[rows])
    return found


def _comparisons(condition: Condition | None) -> list[Comparison]:
    tests = condition.tests() if condition else ()
    return [test for test in tests if isinstance(test, Comparison) and test.ranks]


def _pairs(values: Values, rule: Rule, with_targets: bool) -> tuple[Integers, Integers]:
    """Each activation and its nearest target, for which the case's start stands without links."""
    if not rule.links:
        events = np.unique(np.concatenate([values.events_of(name) for name in rule.activities]))
        events = events[values.holds(rule.activation, events, events)]
        return events, values.log.traces.offsets[values.log.traces.owners[events]]
    pairing = Pairing(values, rule, rule.links[0])
    if not with_targets:
        return pairing.activations, pairing.activations
    targets = pairing.nearest(np.arange(len(pairing.activations)), pairing.correlates)
    return pairing.activations[targets != NO_EVENT], targets[targets != NO_EVENT]


def _known(
    log: EventLog, label: str, found: Floats, events: Integers, limits: tuple[float, ...]
) -> Measured:
    known = ~np.isnan(found)
    return Measured(label, found[known], log.traces.owners[events[known]], limits)
