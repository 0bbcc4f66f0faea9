"""Stretches of time that no export covers, although the process usually works then."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nsad.log.eventlog import EventLog, Mask
from nsad.log.window import DAY, Waits, Window, instants

_WORKED = 0.9  # a day is missed if the process worked on this share of such weekdays
_LEAST_WEEKS = 3  # to know that
_MISSED_EXPORT = 0.75  # of the working days in a usual export; fewer are taken for holidays
_LONG = 5  # working days, which no holiday explains


@dataclass(frozen=True)
class Gap:
    first: int  # the last instant before it
    last: int  # the first instant after it
    age: int  # how many exports have come since it opened
    long: bool

    def __str__(self) -> str:
        start, end = (pd.Timestamp(instant, unit="us") for instant in (self.first, self.last))
        return f"between {start.day} {start:%B %Y} and {end.day} {end:%B %Y}"

    def may_hide_start(self, log: EventLog, waits: Waits) -> Mask:
        firsts = instants(log)[log.traces.offsets[:-1]]
        return (firsts >= self.last) & (waits.possible_since(log) <= self.last)

    def may_hide_steps(self, log: EventLog, waits: Waits) -> Mask:
        times, offsets = instants(log), log.traces.offsets
        alive_until = np.maximum(times[offsets[1:] - 1], waits.awaited_until(log))
        across = (times[offsets[:-1]] <= self.first) & (alive_until >= self.first)
        return across | self.may_hide_start(log, waits)


def gaps_between(spans: Sequence[tuple[int, int]], window: Window) -> list[Gap]:
    """`spans` are the exports' first and last instants, in the order in which they came."""
    if len(spans) < 2 or not window:
        return []
    covered = np.unique(np.concatenate([np.arange(a // DAY, b // DAY + 1) for a, b in spans]))
    weekdays = np.bincount(covered % 7, minlength=7)
    worked = np.bincount(covered % 7, np.isin(covered, window.days[:, 0] // DAY), 7)
    working = (weekdays >= _LEAST_WEEKS) & (worked >= _WORKED * weekdays)
    usual = np.median([working[np.arange(a // DAY, b // DAY + 1) % 7].sum() for a, b in spans[1:]])
    earliest, *others = sorted(range(len(spans)), key=spans.__getitem__)
    gaps, reach, reached_by = [], spans[earliest][1], earliest
    for export in others:
        first, last = spans[export]
        missed = working[np.arange(reach // DAY + 1, first // DAY) % 7].sum()
        if missed >= np.clip(_MISSED_EXPORT * usual, 1, _LONG):
            age = len(spans) - 1 - max(export, reached_by)
            gaps.append(Gap(reach, first, age, bool(missed >= _LONG)))
        if last > reach:
            reach, reached_by = last, export
    return gaps
