"""The event log as every algorithm sees it: integer codes, case after case."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Integers = NDArray[np.integer]
Floats = NDArray[np.floating]
Mask = NDArray[np.bool_]

CASE, ACTIVITY, TIMESTAMP, RESOURCE = "case", "activity", "timestamp", "resource"


@dataclass(frozen=True, eq=False)
class Traces:
    """Ragged rows without padding: trace `i` is `values[offsets[i]:offsets[i + 1]]`."""

    values: NDArray[Any]
    offsets: Integers

    @classmethod
    def from_lengths(cls, values: Integers, lengths: Integers) -> "Traces":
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
    `timestamp` and `resource` are optional; further columns are the log's own attributes.
    """

    events: pd.DataFrame
    notes: tuple[str, ...] = ()  # each assumption made in reading, as a sentence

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

    def trace(self, index: int) -> list[str]:
        return [self.activities[code] for code in self.traces[index]]

    def take(self, indices: Integers) -> "EventLog":
        """The log of these cases alone."""
        events = self.events.iloc[self.traces.events_of(indices)].reset_index(drop=True)
        for name in (CASE, ACTIVITY):
            events[name] = events[name].cat.remove_unused_categories()
        return EventLog(events, self.notes)
