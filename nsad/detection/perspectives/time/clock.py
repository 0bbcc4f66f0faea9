"""A log's times in seconds: how exact they are, and how much of a wait fell in working hours."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nsad.log.eventlog import TIMESTAMP, EventLog, Floats, Integers, Mask

MINUTE, HOUR, DAY = 60, 3600, 86400
_HOURS_A_WEEK = 168
_MONDAY = np.datetime64("1970-01-05")
_BUSY = 0.9  # the quantile of a busy hour, below the few at which batches run
_OPEN_SHARE = 0.25  # of a busy hour's events


@dataclass(frozen=True, eq=False)
class Moments:
    instants: Floats
    local: Floats  # on the wall clock, from a Monday's midnight

    def __getitem__(self, rows: Integers) -> "Moments":
        return Moments(self.instants[rows], self.local[rows])

    @property
    def hour_of_week(self) -> Integers:
        return self.local.astype(np.int64) // HOUR % _HOURS_A_WEEK

    @property
    def grain(self) -> Floats:
        """How much each time may be off: one at midnight is taken for a bare date."""
        whole = self.local.astype(np.int64)
        return np.where(whole % DAY == 0, float(DAY), np.where(whole % MINUTE == 0, MINUTE, 1))


def moments_of(log: EventLog) -> tuple[Moments, Moments]:
    """When work on each event began and ended: both at once, unless the log has start times."""
    ends = Moments(_seconds(log.events[TIMESTAMP]), _seconds(log.local_times))
    if log.start_times is None:
        return ends, ends
    took = np.fmax(ends.instants - _seconds(log.start_times), 0)  # none where unknown
    return Moments(ends.instants - took, ends.local - took), ends


def working_hours(moments: Moments) -> list[bool]:
    """For each hour of the week, whether people work in it. With dates only, all hours count."""
    counts = np.bincount(moments.hour_of_week[moments.grain < DAY], minlength=_HOURS_A_WEEK)
    return list((counts >= _OPEN_SHARE * np.quantile(counts, _BUSY)).tolist())


def time_off(moments: Moments, hours: Sequence[bool]) -> Floats:
    """The seconds outside working hours up to each moment."""
    closed: Mask = ~np.array(hours)
    count = np.floor(moments.local / HOUR).astype(np.int64)
    weeks, hour = np.divmod(count, _HOURS_A_WEEK)
    whole = weeks * closed.sum() + (np.cumsum(closed) - closed)[hour]
    return np.asarray(whole * HOUR + closed[hour] * (moments.local - count * HOUR))


def duration(seconds: float) -> str:
    """Such as "26.8 hours"."""
    units = (("day", DAY, 2 * DAY), ("hour", HOUR, HOUR), ("minute", MINUTE, MINUTE))
    name, size = next(
        ((name, size) for name, size, least in units if seconds >= least or seconds == size),
        ("second", 1),
    )
    number = f"{seconds / size:,.1f}".removesuffix(".0")
    return f"{number} {name}{'' if number == '1' else 's'}"


def _seconds(times: pd.Series) -> Floats:
    naive = times.dt.tz_localize(None).to_numpy()
    return np.asarray((naive - _MONDAY) / np.timedelta64(1, "s"))
