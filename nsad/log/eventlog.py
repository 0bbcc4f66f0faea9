"""The event log as every algorithm sees it: integer codes, case after case."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nsad.log.numbers import as_numbers, without_zero_decimals
from nsad.log.read.column_names import SURE, plain
from nsad.log.read.options import GUESS, ReadOptions

Integers = NDArray[np.integer]
Floats = NDArray[np.floating]
Mask = NDArray[np.bool_]
_Result = TypeVar("_Result")

CASE, ACTIVITY, TIMESTAMP, RESOURCE = "case", "activity", "timestamp", "resource"
ROLE_COLUMNS = (CASE, ACTIVITY, TIMESTAMP, RESOURCE)
# Both are relative to the timestamp, so they stay right when an event is given another time.
OFFSET = "nsad:offset"  # of the file's clock from UTC
DURATION = "nsad:duration"  # since work on the event began
OWN_COLUMNS = (*ROLE_COLUMNS, OFFSET, DURATION)


@dataclass(frozen=True, eq=False)
class Traces:
    """Ragged rows without padding: trace `i` is `values[offsets[i]:offsets[i + 1]]`."""

    values: NDArray[Any]
    offsets: Integers

    @classmethod
    def from_lengths(cls, values: NDArray[Any], lengths: Integers) -> "Traces":
        return cls(values, np.concatenate([[0], np.cumsum(lengths)]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int | np.integer) -> Integers:
        return self.values[self.offsets[index] : self.offsets[index + 1]]

    @cached_property
    def lengths(self) -> Integers:
        return np.diff(self.offsets)

    @cached_property
    def owners(self) -> Integers:
        """For each event, the index of its trace."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def events_of(self, indices: Integers) -> Integers:
        """Where the events of these traces stand in `values`, trace after trace."""
        lengths = self.lengths[indices]
        shifts = self.offsets[indices] - (np.cumsum(lengths) - lengths)
        return np.repeat(shifts, lengths) + np.arange(lengths.sum())

    def take(self, indices: Integers) -> "Traces":
        return Traces.from_lengths(self.values[self.events_of(indices)], self.lengths[indices])

    @cached_property
    def variants(self) -> "Variants":
        raw = np.ascontiguousarray(self.values).tobytes()
        bounds = (self.offsets * self.values[:1].nbytes).tolist()
        keys = np.array([raw[a:b] for a, b in zip(bounds, bounds[1:], strict=False)], dtype=object)
        of_case = pd.factorize(keys)[0]
        _, first_cases, counts = np.unique(of_case, return_index=True, return_counts=True)
        return Variants(self.take(first_cases), counts, of_case)


@dataclass(frozen=True, eq=False)
class Variants:
    """The distinct traces, in order of first appearance."""

    traces: Traces
    counts: Integers
    of_case: Integers


@dataclass(frozen=True, eq=False)
class EventLog:
    """Events in order, with those of one case adjacent.

    `case` and `activity` are categoricals of text, without blanks or unused categories.
    The other `OWN_COLUMNS` are optional; further columns are the log's own attributes.
    `timestamp` is in UTC, or has no zone if the file gives none.
    """

    events: pd.DataFrame
    notes: tuple[str, ...] = ()  # each assumption made in reading, as a sentence
    options: ReadOptions = GUESS  # what each choice came to in reading

    def __len__(self) -> int:
        return len(self.traces)

    @cached_property
    def activities(self) -> list[str]:
        """The name behind each code in `traces`."""
        return list(self.events[ACTIVITY].cat.categories)

    @cached_property
    def traces(self) -> Traces:
        cases = self.events[CASE].cat.codes.to_numpy()
        starts = np.flatnonzero(np.diff(cases, prepend=-1))
        codes = self.events[ACTIVITY].cat.codes.to_numpy(np.int32)
        return Traces(codes, np.append(starts, len(cases)))

    @cached_property
    def case_ids(self) -> pd.Index:
        return pd.Index(self.events[CASE].iloc[self.traces.offsets[:-1]].astype(str), name=CASE)

    @property
    def attributes(self) -> list[str]:
        """The columns that are not nsad's own."""
        return [name for name in self.events if name not in OWN_COLUMNS]

    @cached_property
    def local_times(self) -> pd.Series | None:
        """Each event's time on the clock that the file gives, without a zone."""
        if TIMESTAMP not in self.events:
            return None
        times = self.events[TIMESTAMP].dt.tz_localize(None)
        if OFFSET in self.events:
            times = times + self.events[OFFSET].fillna(pd.Timedelta(0, "s").as_unit("s"))
        return times.rename(TIMESTAMP)

    @cached_property
    def start_times(self) -> pd.Series | None:
        """When work on each event began, comparable to `timestamp`; missing where unknown."""
        if TIMESTAMP not in self.events or DURATION not in self.events:
            return None
        return self.events[TIMESTAMP] - self.events[DURATION]

    def column(self, name: str) -> str | None:
        """The name in `events` of the column that nsad or the file calls `name`."""
        if name in self.events:
            return name
        roles = [role for role in ROLE_COLUMNS if role in self.events]
        given = {getattr(self.options, role): role for role in roles if getattr(self.options, role)}
        known = given | {column: column for column in (*roles, *self.attributes)}
        by_plain_name = {sure: role for role in roles for sure in SURE[role]}
        by_plain_name |= {plain(spelling): column for spelling, column in known.items()}
        by_bare_name = {_bare(column): column for column in self.attributes}
        return known.get(name) or by_plain_name.get(plain(name)) or by_bare_name.get(_bare(name))

    def numbers(self, column: str) -> Floats:
        """The values of a column as numbers: NaN where one is missing or no number."""
        values = self.events[self.column(column) or column]
        if values.dtype.kind in "mM":
            return np.full(len(values), np.nan)
        numbers = as_numbers(values).to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(numbers), numbers, np.nan)

    def categories(self, column: str) -> tuple[Integers, pd.Index]:
        """Each event's code, -1 if blank, and the codes' names, in which `6.0` and `6` are one."""
        codes, values = pd.factorize(self.events[self.column(column) or column])
        merged, names = pd.factorize(without_zero_decimals(values))
        return np.append(merged, -1)[codes], names

    def with_events(self, events: pd.DataFrame) -> "EventLog":
        """Other events, with this log's notes and options."""
        return replace(self, events=events)

    def trace(self, index: int) -> list[str]:
        return [self.activities[code] for code in self.traces[index]]

    def take(self, indices: Integers) -> "EventLog":
        """The log of these cases alone."""
        events = self.events.iloc[self.traces.events_of(indices)].reset_index(drop=True)
        for name in (CASE, ACTIVITY):
            events[name] = events[name].cat.remove_unused_categories()
        return self.with_events(events)


def per_log(function: Callable[[EventLog], _Result]) -> Callable[[EventLog], _Result]:
    """Keeps the result for as long as its log lives. It must not refer to the log."""
    results = WeakKeyDictionary[EventLog, _Result]()

    @wraps(function)
    def cached(log: EventLog) -> _Result:
        if log not in results:
            results[log] = function(log)
        return results[log]

    return cached


def _bare(name: str) -> str:
    """XES and Disco mark the attributes of a case, and a table of the same log need not."""
    return plain(name.removeprefix("case:").removeprefix("(case)"))
