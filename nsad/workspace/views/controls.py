"""Rules on time, staff and amounts, made from the words in which an auditor would say them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from nsad.declare.conditions import activation, same, target, within
from nsad.declare.rule import Rule
from nsad.log.eventlog import RESOURCE, EventLog, Mask


def deadline(first: str, second: str, most: float, unit: str, *, must_come: bool) -> Rule:
    return Rule("Response" if must_come else "Precedence", (first, second), time=within(most, unit))


def by_different_people(first: str, second: str) -> Rule:
    return Rule("Not Responded Existence", (first, second), target=same(RESOURCE))


def only_by(step: str, people: Sequence[str]) -> Rule:
    return Rule("Absence", (step,), activation=activation(RESOURCE).is_not(*people))


def never_by(step: str, people: Sequence[str]) -> Rule:
    return Rule("Absence", (step,), activation=activation(RESOURCE).is_(*people))


def only_when(log: EventLog, step: str, column: str, limit: float, *, above: bool) -> Rule:
    """Where the step does not record the amount, it is read at the step that most often does."""
    known, at_step = ~np.isnan(log.numbers(column)), _events_of(log, step)
    if (known & at_step).any() or not known.any():
        amount = activation(column)
        wrong = amount.at_most(limit) if above else amount.above(limit)
        return Rule("Absence", (step,), activation=wrong)
    with_step = np.isin(log.traces.owners, log.traces.owners[at_step])
    sources = known & with_step if (known & with_step).any() else known
    source = log.activities[np.bincount(log.traces.values[sources]).argmax()]
    amount = target(column)
    right = amount.above(limit) if above else amount.at_most(limit)
    return Rule("Precedence", (source, step), target=right)


def staff_of(log: EventLog, step: str) -> dict[str, int]:
    """Everyone in the log, with how often they did the step; the busiest first."""
    people = log.events[RESOURCE].astype("category")
    counts: pd.Series = people[_events_of(log, step)].value_counts()
    return {str(person): int(times) for person, times in counts.items()}


def _events_of(log: EventLog, step: str) -> Mask:
    return log.traces.values == log.activities.index(step)
