"""The period that an export covers, and which cases reach beyond it.

Instants are microseconds since 1970 in UTC.
"""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from nsad.log.eventlog import TIMESTAMP, EventLog, Integers, Mask, Traces, per_log
from nsad.log.patience import NO_WAIT, Patience

DAY = 86_400_000_000
DAWN, DUSK = np.iinfo(np.int64).min, np.iinfo(np.int64).max  # before and after every instant
_STRAY_SHARE = 0.01  # of the events, at most, have a mistyped date
_STRAY_LULLS = 20  # times the usual distance between working days: longer than a holiday
# How much likelier than a wait it must be. An end is asked about again with every export.
_ODDS_OF_AN_END, _ODDS_OF_A_START = 20, 5


def instants(log: EventLog) -> Integers:
    return np.asarray(log.events[TIMESTAMP].dt.as_unit("us").array.view("int64"))


@dataclass(frozen=True, eq=False)
class Cuts:
    """For each case, whether the export may have missed its end, or its start."""

    still_running: Mask
    already_begun: Mask

    @property
    def whole(self) -> Mask:
        return ~(self.still_running | self.already_begun)

    def take(self, cases: Integers) -> "Cuts":
        return Cuts(self.still_running[cases], self.already_begun[cases])


@dataclass(frozen=True, eq=False)
class Window:
    """From an export's first instant to its last, but for strays such as a mistyped year.

    `a | b` is exactly the window of both logs' events together. It is false without times.
    """

    # For each day with events: its first instant, its last, and the number of events.
    days: Integers = field(default_factory=lambda: np.empty((0, 3), np.int64))

    @staticmethod
    @per_log
    def of(log: EventLog) -> "Window":
        if TIMESTAMP not in log.events:
            return Window()
        times = instants(log)
        return Window._by_day(times, times, np.ones_like(times))

    @classmethod
    def _by_day(cls, firsts: Integers, lasts: Integers, counts: Integers) -> "Window":
        table = pd.DataFrame({"first": firsts, "last": lasts, "count": counts})
        days = table.groupby(firsts // DAY).agg({"first": "min", "last": "max", "count": "sum"})
        return cls(days.to_numpy(np.int64))

    def __or__(self, other: "Window") -> "Window":
        return self._by_day(*np.concatenate([self.days, other.days]).T)

    def __sub__(self, part: "Window") -> "Window":
        """Without some of its events. A day that keeps any keeps its first and last instant."""
        days = self.days.copy()
        days[np.searchsorted(days[:, 0] // DAY, part.days[:, 0] // DAY), 2] -= part.days[:, 2]
        return Window(days[days[:, 2] > 0])

    def __bool__(self) -> bool:
        return len(self.days) > 0

    @property
    def first(self) -> int:
        return int(self._body[0, 0])

    @property
    def last(self) -> int:
        return int(self._body[-1, 1])

    @property
    def start(self) -> pd.Timestamp:
        return pd.Timestamp(self.first, unit="us", tz="UTC")

    @property
    def end(self) -> pd.Timestamp:
        return pd.Timestamp(self.last, unit="us", tz="UTC")

    @cached_property
    def _body(self) -> Integers:
        """The days, without the few events that a long lull parts from the rest."""
        running = np.cumsum(self.days[:, 2])
        strays = min(max(1, int(running[-1] * _STRAY_SHARE)), (running[-1] - 1) // 2)
        low, high = np.searchsorted(running, [strays + 1, running[-1] - strays])
        lulls = np.diff(self.days[:, 0] // DAY)
        usual = np.median(lulls[low:high]) if high > low else 1
        breaks = np.flatnonzero(lulls > _STRAY_LULLS * usual) + 1
        return self.days[
            breaks[breaks <= low].max(initial=0) : breaks[breaks > high].min(initial=len(running))
        ]

    def to_json(self) -> list[list[int]]:
        return self.days.tolist()

    @classmethod
    def from_json(cls, saved: list[list[int]]) -> Self:
        return cls(np.array(saved, np.int64).reshape(-1, 3))


@dataclass(frozen=True)
class Waits:
    """What a model knows of the pauses between steps. Nothing, if its log had no times.

    A case is *still running* unless it stands where nearly all cases stop, or has been silent for
    longer than nearly every wait after its last activity. *Already begun* is the same, backwards.
    """

    forwards: Patience | None = None
    backwards: Patience | None = None

    @classmethod
    def learn(cls, log: EventLog) -> Self:
        window = Window.of(log)
        if not window or log.traces.lengths.max() < 2:
            return cls()
        times, traces, names = instants(log), log.traces, log.activities
        mirrored = Traces.from_lengths(traces.values[::-1], traces.lengths[::-1])
        # What follows a first event grows with each export, so backwards the activity is the state.
        states, ages = _hashes(log)[::-1], times[::-1] - window.first
        return cls(
            Patience.learn(traces, names, _states(log), window.last - times, _ODDS_OF_AN_END),
            Patience.learn(mirrored, names, states, ages, _ODDS_OF_A_START),
        )

    def cuts(self, log: EventLog, window: Window) -> Cuts:
        """No case's answer depends on the other cases in `log`."""
        if not window:
            return Cuts(np.zeros(len(log), bool), np.zeros(len(log), bool))
        running = self.awaited_until(log) >= window.last
        return Cuts(running, self.possible_since(log) <= window.first)

    def awaited_until(self, log: EventLog) -> Integers:
        """For each case, the instant after which it is overdue; `DAWN` if it has ended."""
        if self.forwards is None or TIMESTAMP not in log.events:
            return np.full(len(log), DAWN)
        lasts = log.traces.offsets[1:] - 1
        waits = self.forwards.after(log.traces.values[lasts], log.activities, _states(log)[lasts])
        return np.where(waits == NO_WAIT, DAWN, instants(log)[lasts] + waits)

    def possible_since(self, log: EventLog) -> Integers:
        """For each case, how early an unseen step before its first may lie; `DUSK` if none."""
        if self.backwards is None or TIMESTAMP not in log.events:
            return np.full(len(log), DUSK)
        firsts = log.traces.offsets[:-1]
        codes, states = log.traces.values[firsts], _hashes(log)[firsts]
        waits = self.backwards.after(codes, log.activities, states)
        return np.where(waits == NO_WAIT, DUSK, instants(log)[firsts] - waits)

    def to_json(self) -> dict[str, Any]:
        return {side: patience for side, patience in asdict(self).items() if patience}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        return cls(**{side: Patience.from_json(patience) for side, patience in saved.items()})


def _hashes(log: EventLog) -> Integers:
    """For each event, a number for its activity that is the same in every log."""
    hashes = pd.util.hash_array(np.array(log.activities, object)).view(np.int64)
    return hashes[log.traces.values]


def _states(log: EventLog) -> Integers:
    """For each event, a hash of its activity and the set of its case's activities so far."""
    traces, hashes = log.traces, _hashes(log)
    repeats = pd.Index(traces.owners * len(log.activities) + traces.values).duplicated()
    running = np.cumsum(np.where(repeats, 0, hashes))  # overflow wraps, which suits a hash
    before = np.append(0, running)[traces.offsets[:-1]]
    return running - before[traces.owners] + 2 * hashes
