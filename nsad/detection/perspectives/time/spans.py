"""The stretches of time that are judged, and how each is measured and named."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Literal

import numpy as np
import pandas as pd

from nsad.declare.conditions import SECONDS, WORKING, Duration, TimeLimit, activation, within
from nsad.declare.rule import Rule
from nsad.detection.perspectives.steps import Steps, pairs_within
from nsad.detection.perspectives.tails import FEWEST_CASES
from nsad.detection.perspectives.time.clock import (
    DAY,
    HOUR,
    MINUTE,
    Moments,
    moments_of,
    time_off,
    working_hours,
)
from nsad.log.eventlog import Floats, Integers, Mask

_NEARLY_ALWAYS = 0.95
_FURTHEST_ANCHOR = 30  # in distinct steps
_SAMPLED_CASES = 5_000  # enough to tell which steps come first
_PROMPT = 0.25  # of the events of a step
_REPEATED = 1.5  # times in a case that has it
_MOST_OUT_OF_HOURS = 0.5  # of the share that a step done round the clock would have
_FEW_CASES = 0.02

# Far apart, so that another month of the same process mostly gives the same limits.
ROUND_TIMES = np.concatenate(
    [
        [1, 10],
        MINUTE * np.array([1, 5, 15]),
        HOUR * np.array([1, 4, 12]),
        DAY * np.array([1, 3, 7, 14, 30, 90, 180, 365, 730, 1825, 3650, 36500]),
    ]
).astype(float)


@dataclass(frozen=True)
class Span:
    """The time to `second`: "since" the latest `first`, from a `first` "right before" it, or the
    "work" on it.
    """

    how: Literal["since", "right before", "work"]
    first: str
    second: str

    def name(self, long: bool) -> str:
        """The cause where no rule with a round limit describes the case."""
        if self.how == "work":
            return f"'{self.second}' takes far {'longer' if long else 'less time'} than usual"
        return f"'{self.second}' comes unusually {'late' if long else 'soon'} after '{self.first}'"

    def rule(self, long: bool, limit: float) -> Rule:
        """One that a case breaks if this span is longer than the limit, or else no longer."""
        unit = max(
            (unit for unit, size in SECONDS.items() if size <= limit), key=SECONDS.__getitem__
        )
        amount = limit / SECONDS[unit]
        if self.how == "work":
            past = activation(WORKING).above if long else activation(WORKING).at_most
            return Rule("Absence", (self.second,), activation=past(Duration(amount, unit)))
        if self.how == "since":
            template, time = "Precedence" if long else "Not Precedence", within(amount, unit)
        else:
            template = "Not Chain Precedence"
            time = TimeLimit(amount, np.inf, unit) if long else within(amount, unit)
        return Rule(template, (self.first, self.second), time=time)


@dataclass(frozen=True, eq=False)
class Waits:
    """A span wherever it occurs in a log. Times are in seconds."""

    earlier: Integers
    later: Integers
    comparable: Mask  # not lengthened by a rare path, which is a matter of flow
    elapsed: Floats
    working: Floats  # the part of it in working hours
    grain: Floats  # how much it may be off
    opened: Moments  # the two moments that a rule's limit is checked on
    closed: Moments

    def by_rule(self, limit: float = 0) -> Floats:
        """The wait as a rule with this limit counts it: in calendar days, from a day up."""
        if limit < DAY:
            return self.closed.instants - self.opened.instants
        return self.closed.local - self.opened.local


@dataclass(frozen=True)
class Routine:
    """What must be known of a process to time its steps."""

    hours: list[bool]  # for each hour of the week, whether people work in it
    office_steps: list[str]  # those that wait for these hours
    common_steps: list[str]

    @classmethod
    def of(cls, steps: Steps) -> "Routine":
        starts, least = moments_of(steps.log)[0], _FEW_CASES * len(steps.log)
        hours, rows = working_hours(starts), steps.by_activity
        at_work = np.array(hours)[starts.hour_of_week]
        most_off = _MOST_OUT_OF_HOURS * (1 - np.mean(hours))
        office = [name for name, own in rows.items() if 1 - at_work[own].mean() < most_off]
        common = [name for name, own in rows.items() if steps.count_cases(own) >= least]
        return cls(hours, office, common)


@dataclass(frozen=True, eq=False)
class Stopwatch:
    steps: Steps
    routine: Routine

    def measure(self, span: Span) -> Waits:
        starts, ends = self._moments
        if span.how == "work":
            earlier = later = self._with_start(self.steps.rows(span.second))
            opened, closed = starts[later], ends[later]
            begun = closed
        else:
            find = self.steps.pairs if span.how == "since" else self.steps.neighbours
            earlier, later = find(span.first, span.second)
            opened, closed = ends[earlier], ends[later]
            begun = closed if starts is ends else starts[later]
        elapsed = np.maximum(begun.instants - opened.instants, 0)
        working = elapsed
        if span.second in self.routine.office_steps:
            off = time_off(begun, self.routine.hours) - time_off(opened, self.routine.hours)
            working = np.clip(elapsed - off, 0, elapsed)
        comparable = (later - earlier <= 1) | ~self._after_rare_step[later]
        grain = np.maximum(opened.grain, begun.grain)
        return Waits(earlier, later, comparable, elapsed, working, grain, opened, closed)

    @property
    def usual_case(self) -> float:
        """The median seconds from a case's first event to its last."""
        ends, offsets = self._moments[1].instants, self.steps.log.traces.offsets
        return float(np.median(ends[offsets[1:] - 1] - ends[offsets[:-1]]))

    @property
    def long_silence(self) -> float:
        """The seconds between two events that few cases ever pass."""
        gaps = np.diff(self._moments[1].instants, prepend=0) * (self.steps.previous >= 0)
        longest = np.maximum.reduceat(gaps, self.steps.log.traces.offsets[:-1])
        return float(np.quantile(longest, 1 - _FEW_CASES))

    def may_be_rushed(self, span: Span) -> bool:
        return span.how == "work" or not (
            span.second in self._prompt or {span.first, span.second} & self._repeated
        )

    @cached_property
    def _repeated(self) -> set[str]:
        """Steps that recur in a rhythm of their own, and so fall next to others by chance."""
        rows, count = self.steps.by_activity, self.steps.count_cases
        return {name for name, own in rows.items() if len(own) > _REPEATED * count(own)}

    @cached_property
    def _prompt(self) -> set[str]:
        """Steps that are often recorded together with the one before."""
        at_once = np.diff(self._moments[1].instants, prepend=0) < MINUTE
        at_once &= self.steps.previous >= 0
        return {
            name for name, own in self.steps.by_activity.items() if at_once[own].mean() > _PROMPT
        }

    def _with_start(self, rows: Integers) -> Integers:
        starts, ends = self._moments
        return rows[starts.instants[rows] < ends.instants[rows]]

    @cached_property
    def _moments(self) -> tuple[Moments, Moments]:
        return moments_of(self.steps.log)

    @cached_property
    def _after_rare_step(self) -> Mask:
        traces = self.steps.log.traces
        rare = ~pd.Index(self.steps.log.activities).isin(self.routine.common_steps)[traces.values]
        before = np.cumsum(rare) - rare
        return np.asarray(before > before[traces.offsets[:-1]][traces.owners])


def spans_of(steps: Steps) -> list[Span]:
    """Each step is timed from its anchor, and from any other step that is often right before it."""
    names, (_, examples, counts) = steps.log.activities, steps.moves
    anchors = _anchors(steps.sample(_SAMPLED_CASES))
    spans = [Span("since", first, second) for second, first in anchors.items()]
    for row, count in zip(examples, counts, strict=True):
        if count >= FEWEST_CASES and steps.previous[row] >= 0:
            first, second = names[steps.previous[row]], names[steps.log.traces.values[row]]
            if anchors.get(second) != first or count < _NEARLY_ALWAYS * len(steps.rows(second)):
                spans.append(Span("right before", first, second))
    if steps.log.start_times is not None:
        spans += [Span("work", name, name) for name in names]
    return spans


def _anchors(steps: Steps) -> dict[str, str]:
    """For each step, the nearest one that nearly always comes before it."""
    names, codes = steps.log.activities, steps.log.traces.values.astype(np.int64)
    firsts = np.sort(np.unique(steps.owners * len(names) + codes, return_index=True)[1])
    codes, cases = codes[firsts], np.bincount(codes[firsts])
    nearby = list(islice(pairs_within(steps.owners[firsts]), _FURTHEST_ANCHOR))
    if not nearby:
        return {}
    earlier, later = np.concatenate(nearby, axis=1)
    pairs = pd.Series(later - earlier).groupby([codes[later], codes[earlier]]).agg(["size", "mean"])
    pairs = pairs[pairs["size"] >= _NEARLY_ALWAYS * cases[pairs.index.get_level_values(0)]]
    nearest = pairs["mean"].groupby(level=0).idxmin()
    return {names[second]: names[first] for second, first in nearest}
