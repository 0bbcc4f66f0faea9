"""The ways in which a case can be made to deviate, each a function of its events."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import NamedTuple

import numpy as np

from nsad.log.eventlog import ACTIVITY, RESOURCE, EventLog


class Event(NamedTuple):
    row: int  # the event of the original log that this one copies
    activity: str
    wrong_person: str | None = None  # to put in place of its resource


Case = list[Event]
# The changed case, and the zero-based events where it shows (for a gap, the event after it).
# None if this draw does not fit the case.
Deviation = tuple[Case, list[int]] | None


@dataclass(frozen=True)
class Source:
    """The log as material for deviations."""

    log: EventLog
    rng: Random
    foreign_steps: Sequence[str]

    def event(self, row: int) -> Event:
        return Event(row, self.log.activities[self.log.traces.values[row]])

    def case(self, index: int) -> Case:
        return [self.event(row) for row in range(*self.log.traces.offsets[index : index + 2])]

    def any_case(self) -> Case:
        return self.case(self.rng.randrange(len(self.log)))

    def any_event(self) -> Event:
        return self.event(self.rng.randrange(len(self.log.events)))

    def stretch(self, case: Case, longest: int, shortest: int = 1) -> tuple[int, int]:
        size = min(self.rng.randint(shortest, longest), len(case))
        start = self.rng.randint(0, len(case) - size)
        return start, start + size

    @cached_property
    def wrong_people(self) -> dict[str, list[str]]:
        """By activity, the people in the log who never do it."""
        wrong = defaultdict[str, list[str]](list)
        if RESOURCE in self.log.events:
            pairs = self.log.events[[ACTIVITY, RESOURCE]].dropna().drop_duplicates()
            for activity, seen in pairs.groupby(ACTIVITY)[RESOURCE]:
                wrong[activity] = sorted({*pairs[RESOURCE]} - {*seen})
        return wrong

    @cached_property
    def alternatives(self) -> dict[str, list[Event]]:
        """By activity, those that can follow the same step but never share a case with it."""
        variants = self.log.traces.variants.traces
        count = len(self.log.activities)
        follows, together = np.zeros((2, count, count))
        for trace in (variants[index] for index in range(len(variants))):
            follows[trace[:-1], trace[1:]] = 1
            together[np.ix_(trace, trace)] = 1
        _, first_rows = np.unique(self.log.traces.values, return_index=True)
        exclusive = (follows.T @ follows > 0) & (together == 0)
        return {
            activity: [self.event(row) for row in first_rows[others]]
            for activity, others in zip(self.log.activities, exclusive, strict=True)
        }


Anomaly = Callable[[Case, Source], Deviation]


def skip(case: Case, source: Source) -> Deviation:
    start, stop = source.stretch(case, 2)
    return case[:start] + case[stop:], [start]


def insert(case: Case, source: Source) -> Deviation:
    count = source.rng.randint(1, 2)
    positions = sorted(source.rng.sample(range(len(case) + count), count))
    changed = list(case)
    for position in positions:
        activity = source.rng.choice(source.foreign_steps)
        changed.insert(position, source.any_event()._replace(activity=activity))
    return changed, positions


def rework(case: Case, source: Source) -> Deviation:
    start, stop = source.stretch(case, 3)
    again = min(stop + source.rng.randint(0, 5), len(case))
    return case[:again] + case[start:stop] + case[again:], list(range(again, again + stop - start))


def early(case: Case, source: Source) -> Deviation:
    start, stop = source.stretch(case, 2)
    to = max(start - source.rng.randint(1, 5), 0)
    changed = case[:to] + case[start:stop] + case[to:start] + case[stop:]
    return changed, [*range(to, to + stop - start), stop]


def late(case: Case, source: Source) -> Deviation:
    start, stop = source.stretch(case, 2)
    to = min(stop + source.rng.randint(1, 5), len(case))
    changed = case[:start] + case[stop:to] + case[start:stop] + case[to:]
    return changed, [start, *range(to - (stop - start), to)]


def wrong_attribute(case: Case, source: Source) -> Deviation:
    possible = [at for at, event in enumerate(case) if source.wrong_people[event.activity]]
    positions = sorted(source.rng.sample(possible, min(source.rng.randint(1, 3), len(possible))))
    changed = list(case)
    for at in positions:
        changed[at] = case[at]._replace(
            wrong_person=source.rng.choice(source.wrong_people[case[at].activity])
        )
    return changed, positions


def swap(case: Case, source: Source) -> Deviation:
    first, second = sorted(source.rng.choices(range(len(case)), k=2))
    if second - first < 3:
        return None
    changed = list(case)
    changed[first], changed[second] = case[second], case[first]
    return changed, [first, second]


def reverse(case: Case, source: Source) -> Deviation:
    start, stop = source.stretch(case, 5, shortest=3)
    return case[:start] + case[start:stop][::-1] + case[stop:], list(range(start, stop))


def splice(case: Case, source: Source) -> Deviation:
    other = source.any_case()
    head = case[: source.rng.randint(1, len(case))]
    return head + other[source.rng.randrange(len(other)) :], [len(head)]


def both_branches(case: Case, source: Source) -> Deviation:
    at = source.rng.randrange(len(case))
    if not (others := source.alternatives[case[at].activity]):
        return None
    return [*case[: at + 1], source.rng.choice(others), *case[at + 1 :]], [at, at + 1]


def merge(case: Case, source: Source) -> Deviation:
    """Two cases recorded under one id."""
    other = source.any_case()
    positions = sorted(source.rng.sample(range(len(case) + len(other)), len(other)))
    changed = list(case)
    for position, event in zip(positions, other, strict=True):
        changed.insert(position, event)
    return changed, positions


def swapped_staff(case: Case, source: Source) -> Deviation:
    if RESOURCE not in source.log.events:
        return None
    positions = sorted(source.rng.choices(range(len(case)), k=2))
    changed = list(case)
    for at, other in zip(positions, reversed(positions), strict=True):
        person = source.log.events[RESOURCE].iloc[case[other].row]
        if person not in source.wrong_people[case[at].activity]:
            return None
        changed[at] = case[at]._replace(wrong_person=person)
    return changed, positions


def twice(activity: str) -> Anomaly:
    """Rework of one named step, such as a payment."""

    def repeat(case: Case, source: Source) -> Deviation:
        for at, event in enumerate(case):
            if event.activity == activity:
                return case[: at + 1] + case[at:], [at + 1]
        return None

    return repeat


# From Nolle et al., "BINet: Multi-perspective business process anomaly classification".
NOLLE_KINDS: Mapping[str, Anomaly] = {
    "skip": skip,
    "insert": insert,
    "rework": rework,
    "early": early,
    "late": late,
    "attribute": wrong_attribute,
}

# Training must never simulate these: they measure what a detector catches without rehearsal.
EVALUATION_ONLY_KINDS: Mapping[str, Anomaly] = {
    "swap": swap,
    "reverse": reverse,
    "splice": splice,
    "both branches": both_branches,
    "merge": merge,
    "swapped staff": swapped_staff,
}
