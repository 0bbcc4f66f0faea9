"""An event's time, which may take several columns: a date and a clock, or a start and an end."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from nsad.log.read import column_names
from nsad.log.read.calendar_days import DateOrder
from nsad.log.read.clocks import clocks_by_date, with_clock
from nsad.log.read.column_names import plain
from nsad.log.read.options import ChoiceNeeded
from nsad.log.read.time_column import Times, holds_dates, read_times

_FIRST_MOMENTS = np.array(["0001-01-01", "1753-01-01", "1899-12-30", "1900-01-01", "1970-01-01"])
_LAST_DAYS = np.array(["2099-12-31", "2999-12-31", "4712-12-31", "9999-01-01", "9999-12-31"])
_USUAL = np.array(["1970-01-03", "2099-12-29"], "datetime64[us]")  # none of those lies between
_NO_TIME = r"(?i)n/?a|nan|nat|null|none|[\W0TZ]*"


class Moment(NamedTuple):
    """The columns that hold a time."""

    date: str
    clock: str | None = None

    def is_named(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, plain(name)) for name in self if name)


def start_column(frame: pd.DataFrame) -> Moment | None:
    """Where the time stands at which work began, if one place is named so."""
    if not any(Moment(name).is_named(column_names.START) for name in frame):
        return None
    pairs = clocks_by_date(frame)
    moments = [Moment(date, clock) for date, clocks in pairs.items() for clock in clocks]
    paired = {name for moment in moments for name in moment}
    moments += [Moment(name) for name in frame if name not in paired]
    starts = [moment for moment in moments if moment.is_named(column_names.START)]
    return starts[0] if len(starts) == 1 else None


def event_times(
    frame: pd.DataFrame, moment: Moment, order: DateOrder
) -> tuple[Times, pd.Series | None]:
    """The events' times, and how long before them work began, if a column tells."""
    notes = [f"The time of day comes from '{moment.clock}'."] if moment.clock else []
    spelled, start = with_clock(frame, *moment), start_column(frame)
    begun = with_clock(frame, *start) if start and start != moment else None
    if begun is not None and spelled.count() and holds_dates(begun) != holds_dates(spelled):
        begun = None
    if start and begun is not None and moment.is_named(column_names.END):
        times, durations = _intervals(begun, spelled, start, moment, order)
        return times.noting(*notes), durations
    times = _without_placeholders(read_times(spelled, order)).noting(*notes)
    return times, None if begun is None else _since(begun, times, order)


def _since(begun: pd.Series, times: Times, order: DateOrder) -> pd.Series | None:
    """Beside a time that is not called an end, a start is an extra that must not stop reading."""
    try:
        read = read_times(begun, DateOrder(order.given, times.date_order or order.usual))
    except ChoiceNeeded:
        return None
    starts, ends = _without_placeholders(read).instants, times.instants
    comparable = (starts.dt.tz is None) == (ends.dt.tz is None)
    return (ends - starts).where(ends >= starts) if comparable else None


def _intervals(
    begun: pd.Series, ended: pd.Series, start: Moment, end: Moment, order: DateOrder
) -> tuple[Times, pd.Series]:
    """Both columns are read as one, since either may settle the order of day and month."""
    if begun.dtype != ended.dtype:
        begun, ended = begun.astype(str), ended.astype(str)
    read = read_times(pd.concat([begun, ended], ignore_index=True), order)
    both, rows = _without_placeholders(read), np.arange(len(begun))
    starts, ends = both.at(rows, begun.index), both.at(rows + len(rows), begun.index)
    if start.date == end.date:  # one date and two clocks: work may pass midnight
        overnight = ends.instants < starts.instants
        next_day = ends.instants + np.timedelta64(1, "D")
        ends = replace(ends, instants=ends.instants.mask(overnight, next_day))
    durations = (ends.instants - starts.instants).where(ends.instants >= starts.instants)
    blank = ended.isna() | ended.astype(str).str.fullmatch(_NO_TIME)
    stand_in = read.instants.notna().to_numpy()[len(rows) :] & ends.instants.isna()
    unfinished = (blank | stand_in).to_numpy()
    notes = [f"Events are timed by their end, and begin at '{start.clock or start.date}'."]
    if unfinished.any():
        ends = ends.or_else(starts, unfinished)
        notes.append(f"Events without an end ({unfinished.sum():,}) are timed by their start.")
    return ends.noting(*notes), durations.mask(unfinished)


def _without_placeholders(times: Times) -> Times:
    """Databases write these for "no time". Taken at their word, they would reorder the case."""
    instants = times.instants.to_numpy("datetime64[us]")
    if not ((instants < _USUAL[0]) | (instants > _USUAL[1])).any():
        return times
    given = instants if times.offsets is None else instants + times.offsets.to_numpy()
    firsts = _FIRST_MOMENTS.astype("datetime64[us]")
    suspect = np.isin(instants, firsts) | np.isin(given, firsts)
    suspect |= np.isin(given.astype("datetime64[D]"), _LAST_DAYS.astype("datetime64[D]"))
    if not suspect.any() or not len(real := instants[~suspect & ~np.isnat(instants)]):
        return times
    year = np.timedelta64(365, "D")
    far = (instants < real.min() - year) | (instants > real.max() + year)
    return replace(times, instants=times.instants.mask(suspect & far))
