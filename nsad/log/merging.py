"""Merging an export into the history of its process.

An event is known by its case, activity and time. One that a file holds twice happened twice.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nsad.log.eventlog import ACTIVITY, CASE, DURATION, TIMESTAMP, EventLog, Integers, Mask
from nsad.log.read.options import quoted
from nsad.log.stacking import compact, conform, stack
from nsad.log.window import Window, instants

_UNFINISHED = r"(?i)\+(?:start|started|begin)$"  # how the reader names work that has only begun


@dataclass(frozen=True)
class Changes:
    """What an export did to the history."""

    new_cases: int = 0
    changed_cases: int = 0
    new_events: int = 0
    known_events: int = 0
    corrected_events: int = 0
    removed_events: int = 0

    def __bool__(self) -> bool:
        return bool(self.new_cases or self.changed_cases)

    @property
    def sentence(self) -> str:
        if not self:
            return "The history held all of it already."
        counts = {
            "New events": self.new_events,
            "Known already": self.known_events,
            "Corrected": self.corrected_events,
            "Withdrawn": self.removed_events,
            "New cases": self.new_cases,
            "Earlier cases that changed": self.changed_cases,
        }
        return " ".join(f"{what}: {count:,}." for what, count in counts.items() if count)


@dataclass(frozen=True, eq=False)
class Merged:
    log: EventLog  # the history's cases in their order, then the new ones
    changed: Mask  # by case: new, or different in any way
    rewritten: Mask  # by case: changed by more than further events
    changes: Changes
    restarted: int  # known cases that take their first step once more, and repeat no event


def merge(history: EventLog, export: EventLog, window: Window | None = None) -> Merged:
    """`history` need only hold the export's cases, if `window` is that of the whole history."""
    export = conform(export, history)
    rows = _Rows(history, export, Window.of(history) if window is None else window)
    rows.match()
    return rows.merged()


def doubt(export: EventLog, activities: list[str], merged: Merged) -> str | None:
    """Why the export may not belong to a history with these activities, if there is a reason."""
    strange = ~export.events[ACTIVITY].isin(activities)
    if strange.mean() > 0.5:
        names = quoted(export.events[ACTIVITY][strange].value_counts().loc[lambda n: n > 0].index)
        return (
            f"This looks like another process: {strange.mean():.0%} of its events are activities "
            f"that the project has never seen, such as {names}."
        )
    if merged.restarted >= 10 and merged.restarted > merged.changes.changed_cases / 2:
        return (
            f"This export seems to use old ids for new cases: {merged.restarted:,} cases of the "
            "project would begin a second time."
        )
    return None


class _Rows:
    """The history's events and then the export's. Pairs of them are one event."""

    def __init__(self, history: EventLog, export: EventLog, window: Window) -> None:
        self.history, self.export, self.window = history, export, window
        self.table = stack([history.events, export.events])
        self.old = np.arange(len(self.table)) < len(history.events)
        self.case = self.table[CASE].cat.codes.to_numpy(np.int64)
        self.activity = self.table[ACTIVITY].cat.codes.to_numpy(np.int64)
        self.firsts = np.append(
            history.traces.offsets[:-1], export.traces.offsets[:-1] + self.known
        )
        timed = TIMESTAMP in self.table
        self.time = np.append(instants(history), instants(export)) if timed else self._places()
        self.partner = np.full(len(self.table), -1)
        self.same = np.zeros(len(self.table), bool)  # paired, and equal in every column
        self.withdrawn = np.zeros(len(self.table), bool)

    @property
    def known(self) -> int:
        return len(self.history.events)

    @property
    def single(self) -> Mask:
        return self.partner < 0

    def match(self) -> None:
        shared = self.table[self.export.events.columns.intersection(self.history.events.columns)]
        content = pd.util.hash_pandas_object(shared, index=False).to_numpy()
        self._pair(True, self.time, content)
        self.same = ~self.single
        self._pair(True, self.activity, self.time)
        if self.window:
            self._finish_work()
            self._correct()
        else:
            last = pd.Series(np.where(self.old, -1, self.time)).groupby(self.case).transform("max")
            rewritten = self._count(~self.old & self.single) > 0
            restated = self._count(~self.old & (self.time == 0)) > 0
            self.withdrawn = self.old & self.single & restated & (rewritten | (self.time <= last))

    def _places(self) -> Integers:
        """Without times, an export tells a case anew if it starts alike, and else continues it."""
        starts = np.repeat(self.firsts, np.diff(self.firsts, append=len(self.table)))
        opening = pd.Series(self.activity).groupby(self.case).transform("first").to_numpy()
        before = np.where(self.activity[starts] == opening, 0, self._count(self.old))
        return np.arange(len(starts)) - starts + before

    def _finish_work(self) -> None:
        """Work that had only begun at the last export is one event with its completion."""
        names = self.table[ACTIVITY].cat.categories
        work = pd.factorize(names.str.replace(_UNFINISHED, "", regex=True))[0][self.activity]
        begun = names.str.contains(_UNFINISHED)
        begun = begun[self.activity] & (self.history.options.lifecycle == "merge")
        spans = self.table.get(DURATION, pd.Series(pd.NaT, self.table.index, "m8[us]"))
        lasted = spans.notna().to_numpy()
        starts = self.time - spans.fillna(pd.Timedelta(0)).to_numpy("m8[us]").view(np.int64)
        self._pair(np.where(self.old, ~lasted, lasted), work, starts)
        latest = pd.Series(np.where(self.old & begun, self.time, 0)).groupby([self.case, work])
        ends = ~self.old & ~begun & ~lasted & (self.time >= latest.transform("max").to_numpy())
        olds, news = self._pair((self.old & begun) | ends, work)
        if len(olds):
            spans = spans.astype("m8[us]")
            spans.iloc[news] = (self.time[news] - self.time[olds]).view("m8[us]")
            self.table[DURATION] = spans

    def _correct(self) -> None:
        """Finds the rows that the export tells differently, or no longer.

        A row's absence means something only where the export repeats most of what is known of its
        period. One that holds just new or just corrected rows takes nothing away.
        """
        period = Window.of(self.export)
        absent = self.old & self.single
        within = absent & (self.time >= period.first) & (self.time <= period.last)
        within &= self._count(~self.old) > 0
        repeated = self._count(~self.single) > 0
        # Rows that all differ, as in the time of exporting, are weaker evidence.
        repeats = (self.same & self.old).sum() + (~self.single & self.old).sum() / 10
        retold = within & repeated & (repeats > (within & repeated).sum())
        movable = retold | (within & (repeats > within.sum()))
        backdated = ~self.old & (self.time <= self.window.last)
        self._pair(movable | ~self.old, self.time)
        self._pair(movable | backdated, self.activity)
        self._pair(movable | ~self.old, self.activity)
        # A wrong time can lie outside the period: a mistyped year, or the history's first or last.
        firsts, lasts, counts = self.window.days.T
        cumulative = counts[(firsts < period.first) | (lasts > period.last)].sum() <= 1
        stray = (self.time < self.window.first) | (self.time > self.window.last)
        misdated = absent & (stray | cumulative) & (self._count(self.same) > 0)
        self._pair(misdated | backdated, self.activity)
        if period.last >= self.window.last:  # an older export lacks rows that were entered late
            exported = np.isin(self.activity, self.activity[~self.old])
            self.withdrawn = retold & self.single & exported

    def _count(self, rows: Mask) -> Integers:
        """For each row, how many of these rows its case has."""
        return np.bincount(self.case[rows], minlength=self.case.max() + 1)[self.case]

    def _pair(self, among: Mask | bool, *keys: Integers) -> tuple[Integers, Integers]:
        """Pairs the n-th old and the n-th new of the single rows with equal case and keys."""
        rows = np.flatnonzero(among & self.single)
        rows = rows[np.isin(self.case[rows], self.case[rows[self.old[rows]]])]
        rows = rows[np.lexsort([key[rows] for key in (*keys, self.case)])]  # stable: old first
        opens = np.any([np.diff(key[rows], prepend=0) != 0 for key in (*keys, self.case)], axis=0)
        opens[:1] = True
        group, starts = np.cumsum(opens) - 1, np.flatnonzero(opens)
        olds = np.bincount(group[self.old[rows]], minlength=len(starts))[group]
        place = np.arange(len(rows))
        paired = place[(place - starts[group] >= olds) & (place - starts[group] < 2 * olds)]
        old, new = rows[paired - olds[paired]], rows[paired]
        self.partner[old], self.partner[new] = new, old
        return old, new

    def merged(self) -> Merged:
        rows = np.flatnonzero(~self.old | (self.single & ~self.withdrawn))
        # Equal times keep the export's order; a row that it lacks stays behind its forerunner.
        behind = pd.Series(np.where(self.old, self.partner, np.arange(len(self.old))))
        behind = behind.where(behind >= 0).groupby([self.case, self.time]).ffill().fillna(-1)
        first_seen = pd.factorize(self.case)[0]
        keys = self.old, behind.to_numpy(), self.time, first_seen
        rows = rows[np.lexsort([key[rows] for key in keys])]
        earlier = np.where(self.old | self.single, np.arange(len(self.old)), self.partner)[rows]
        events = self.table.take(rows)
        for name in self.history.events.columns.difference(self.export.events.columns):
            if name != DURATION:
                events[name] = self.table[name].array.take(earlier)
        log = self.history.with_events(compact(events))

        added, corrected = ~self.old & self.single, ~self.old & ~self.single & ~self.same
        extra = self.table[self.export.events.columns.difference(self.history.events.columns)]
        filled_in = ~self.single & extra.notna().any(axis=1).to_numpy()
        altered = corrected | self.withdrawn | filled_in
        moved = (np.diff(earlier) < 0) & (np.diff(self.case[rows]) == 0)
        altered[rows[1:][moved]] = True
        firsts = rows[log.traces.offsets[:-1]]
        rewritten = self._count(altered)[firsts] > 0
        changed = rewritten | (self._count(added)[firsts] > 0)
        changes = Changes(
            new_cases=len(log) - len(self.history),
            changed_cases=int(changed[: len(self.history)].sum()),
            new_events=int(added.sum()),
            known_events=int((~self.old & self.same).sum()),
            corrected_events=int(corrected.sum()),
            removed_events=int(self.withdrawn.sum()),
        )
        return Merged(log, changed, rewritten, changes, self._restarted())

    def _restarted(self) -> int:
        openings = pd.Series(self.activity[self.firsts])
        same_start = openings.groupby(self.case[self.firsts]).shift() == openings
        unrepeated = self._count(~self.single)[self.firsts] == 0
        # Where cases often come back to their first step, it shows nothing.
        traces, first = self.history.traces, self.history.traces.offsets[:-1]
        returns = (traces.values == traces.values[first][traces.owners]).sum() - len(first)
        return int((same_start & unrepeated).sum()) if returns <= len(first) / 10 else 0
