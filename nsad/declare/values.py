"""What conditions come to on the events of a log. Events are rows of `log.events`."""

import operator
from functools import cache, cached_property, reduce

import numpy as np
import pandas as pd
from rapidfuzz.process import extractOne
from rapidfuzz.utils import default_process

from nsad.declare.conditions import (
    ACTIVATION,
    SECONDS,
    WAITING,
    WORKING,
    Among,
    Comparison,
    Condition,
    Duration,
    Field,
    Junction,
    TimeLimit,
)
from nsad.declare.rule import Rule
from nsad.errors import NsadError
from nsad.log.eventlog import ROLE_COLUMNS, TIMESTAMP, EventLog, Floats, Integers, Mask
from nsad.log.numbers import without_zero_decimals
from nsad.log.window import Window, instants

MISSING = -1
_MICROSECONDS = 1_000_000
_OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    ">=": operator.ge,
}


class Values:
    """Prepares each column once, however many rules ask. `until` is the end of the export."""

    def __init__(self, log: EventLog, until: pd.Timestamp | None = None) -> None:
        self.log, self._until = log, until
        self.events_of = cache(self._events_of)
        self._holds_words = cache(self._has_values_but_no_numbers)
        self.numbers, self.names = cache(self._numbers), cache(self._names)
        self._clock, self._fitting = cache(self._clock_of), cache(self._fitting_names)

    def objection(self, rule: Rule) -> str | None:
        """Why the rule's conditions cannot be judged on this log, if they cannot."""
        log, columns = self.log, rule.columns
        if TIMESTAMP not in log.events and (rule.time or WAITING in columns):
            return f"{rule} speaks of time, and this log has no times."
        if WORKING in columns and log.start_times is None:
            return f"{rule} speaks of working time, and this log has no start times."
        for name in columns:
            if name not in (WAITING, WORKING) and log.column(name) is None:
                known = [*log.events.columns.intersection(ROLE_COLUMNS), *log.attributes]
                near = extractOne(name, known, processor=default_process, score_cutoff=80)
                hint = f" Did you mean '{near[0]}'?" if near else ""
                return f"{rule} names '{name}', which is not a column of this log.{hint}"
        tests = (test for one in rule.conditions for test in one.tests())
        ranked = (test for test in tests if isinstance(test, Comparison) and test.ranks)
        for name in (field.column for test in ranked for field in test.fields):
            if self._holds_words(name):
                return f"{rule} compares '{name}' as a number, and that column holds none."
        return None

    def require(self, rule: Rule) -> None:
        if problem := self.objection(rule):
            raise NsadError(problem)

    def holds(self, condition: Condition | None, activations: Integers, targets: Integers) -> Mask:
        """For each pair of events. The two arrays have one shape."""
        match condition:
            case None:
                return np.ones(activations.shape, dtype=bool)
            case Junction(word, parts):
                both = np.logical_and if word == "and" else np.logical_or
                return reduce(both, (self.holds(part, activations, targets) for part in parts))
            case Among(field, _, _):
                codes = self.names(field.column)[0][event_of(field, activations, targets)]
                return self._fitting(condition)[codes]
            case Comparison(_, sign, Field() as other) if not condition.ranks:
                known, equal = self._equal(condition, other, activations, targets)
                return known & (equal == (sign == "="))
            case Comparison(_, sign, _):
                left, right = self.sides(condition, activations, targets)
                return _OPERATORS[sign](left, right) & ~np.isnan(left - right)
        raise TypeError(condition)

    def sides(
        self, test: Comparison, activations: Integers, targets: Integers
    ) -> tuple[Floats, Floats]:
        """The two numbers that are compared."""
        unit = test.right.unit if isinstance(test.right, Duration) else "s"

        def value(field: Field) -> Floats:
            return self.numbers(field.column, unit)[event_of(field, activations, targets)]

        left = value(test.left)
        if isinstance(test.right, Field):
            return left, value(test.right)
        limit = test.right.amount if isinstance(test.right, Duration) else test.right
        return left, np.full_like(left, limit)

    def apart(self, first: Integers, second: Integers, unit: str) -> Floats:
        clock = self._clock(unit == "d")
        return np.abs(clock[second] - clock[first]) / (SECONDS[unit] * _MICROSECONDS)

    def in_time(self, limit: TimeLimit | None, first: Integers, second: Integers) -> Mask:
        if limit is None:
            return np.ones(second.shape, dtype=bool)
        apart = self.apart(first, second, limit.unit)
        return (limit.least <= apart) & (apart <= limit.most)

    def time_left(self, limit: TimeLimit | None, events: Integers) -> Mask:
        """Whether the deadline that runs from each event had not passed when the export ended."""
        if limit is None or not limit.has_deadline:
            return np.ones(len(events), dtype=bool)
        traces, utc, clock = self.log.traces, self._clock(False), self._clock(limit.unit == "d")
        lasts = traces.offsets[traces.owners[events] + 1] - 1
        now = clock[lasts] + np.maximum(self._end - utc[lasts], 0)
        return (now - clock[events]) / (SECONDS[limit.unit] * _MICROSECONDS) <= limit.most

    @cached_property
    def _end(self) -> int:
        if self._until is None:
            return Window.of(self.log).last
        return int(pd.Timestamp(self._until).as_unit("us").asm8.view("int64"))

    def _events_of(self, activity: str) -> Integers:
        if activity not in self.log.activities:
            return np.zeros(0, dtype=np.int64)
        return np.flatnonzero(self.log.traces.values == self.log.activities.index(activity))

    def _clock_of(self, local: bool) -> Integers:
        """Days go by the log's own clock, on which the night that summer time ends is no longer."""
        if local and self.log.local_times is not None:
            return self.log.local_times.to_numpy("datetime64[us]").view(np.int64)
        return instants(self.log)

    def _numbers(self, column: str, unit: str = "s") -> Floats:
        if column not in (WAITING, WORKING):
            return self.log.numbers(column)
        starts, working = self.log.start_times, np.full(len(self.log.events), np.nan)
        if starts is not None:
            worked = (self.log.events[TIMESTAMP] - starts) / pd.Timedelta(1, "us")
            working = worked.to_numpy(float, na_value=np.nan)
        spent = working
        if column == WAITING:
            gaps = np.diff(self._clock(unit == "d"), prepend=0)
            spent = np.maximum(gaps - np.nan_to_num(working), 0)
            spent[self.log.traces.offsets[:-1]] = np.nan
        return spent / (SECONDS[unit] * _MICROSECONDS)

    def _names(self, column: str) -> tuple[Integers, pd.Index]:
        """For each event a place in the distinct names, or MISSING."""
        timed = column in (WAITING, WORKING)
        values = self.numbers(column) if timed else self.log.events[self.log.column(column)]
        codes, spellings = pd.factorize(values)
        merged, names = pd.factorize(_canonical(pd.Index(spellings)))
        return np.append(merged, MISSING)[codes], names

    def _has_values_but_no_numbers(self, column: str) -> bool:
        return bool(np.isnan(self.numbers(column, "s")).all()) and not self.names(column)[1].empty

    def _fitting_names(self, test: Among) -> Mask:
        """By place in the column's names, and then for MISSING."""
        listed = self.names(test.field.column)[1].isin(_canonical(pd.Index(test.values)))
        return np.append(listed == test.wanted, False)

    def _equal(
        self, test: Comparison, other: Field, activations: Integers, targets: Integers
    ) -> tuple[Mask, Mask]:
        """Whether both values are there, and whether they are equal."""
        (codes, names), (other_codes, other_names) = map(
            self.names, (test.left.column, other.column)
        )
        left = codes[event_of(test.left, activations, targets)]
        right = other_codes[event_of(other, activations, targets)]
        known = (left != MISSING) & (right != MISSING)
        if names.equals(other_names):
            return known, left == right
        translated = np.append(names.get_indexer(other_names), MISSING)[right]
        return known, (left == translated) | np.equal(*self.sides(test, activations, targets))


def event_of(field: Field, activations: Integers, targets: Integers) -> Integers:
    return activations if field.event == ACTIVATION else targets


def _canonical(spellings: pd.Index) -> pd.Index:
    """One name for what tools spell in several ways: 6 and 6.0, 6.5 and 6.50, true and True."""
    names = without_zero_decimals(spellings).str.replace(r"^(-?\d+\.[1-9])0$", r"\1", regex=True)
    return names.where(~names.str.lower().isin(["true", "false"]), names.str.lower())
