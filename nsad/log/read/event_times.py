"""An event's time, which may take several columns: a date and a clock, or a start and an end."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from nsad.log.read import column_names
from nsad.log.read.column_names import plain
from nsad.log.read.raw_table import sample_of
from nsad.log.read.time_column import Times, read_times

_CLOCK = r"(?i)\d\d?:\d\d(:\d\d([.,]\d+)?)?\s*([ap]m|Uhr)?|\d{6}"
_CLOCK_WORD = "timestamp|timeofday|time|clock|hour|uhrzeit|zeit|tijd|heure|hora"
_DATE_WORD = "date|^day$|datum|fecha"
_MIDNIGHT = r"[ T]00:00(:00(\.0+)?)?$"
_PLACEHOLDERS = np.array(
    ["0001-01-01", "1753-01-01", "1899-12-30", "1900-01-01", "1970-01-01", "9999-12-31"],
    "datetime64[us]",
)
_NO_TIME = ("na", "n/a", "nan", "nat", "null", "none", "-")


def event_times(frame: pd.DataFrame, name: str, date_order: str | None) -> Times:
    """The times of column `name`, missing where unreadable."""
    spelled, notes = _with_clock(frame, name)
    start = start_column(frame)
    if start is not None and re.fullmatch(column_names.END, plain(name)):
        unfinished = spelled.isna() | frame[name].astype(str).str.lower().isin(_NO_TIME)
        notes.append(f"Events are timed by their end; lifecycle 'start' uses '{start}' instead.")
        if unfinished.any():
            starts = _with_clock(frame, start)[0]
            spelled = spelled.astype(str).mask(unfinished, starts.astype(str))
            notes.append(f"Events without an end ({unfinished.sum():,}) are timed by their start.")
    times = read_times(spelled, date_order)
    return replace(times, instants=_without_placeholders(times.instants)).noting(*notes)


def durations(frame: pd.DataFrame, name: str, ends: Times) -> pd.Series | None:
    """How long before the times of column `name` work began, if a column tells."""
    start = start_column(frame)
    if start in (None, name):
        return None
    starts = event_times(frame, start, ends.date_order).instants
    if (starts.dt.tz is None) != (ends.instants.dt.tz is None):
        return None
    spans = ends.instants - starts
    return spans.where(spans >= pd.Timedelta(0))


def start_column(frame: pd.DataFrame) -> str | None:
    clocks = clock_columns(frame).values()
    starts = [name for name in frame if re.fullmatch(column_names.START, plain(name))]
    starts = [name for name in starts if name not in clocks]
    return starts[0] if len(starts) == 1 else None


def clock_columns(frame: pd.DataFrame) -> dict[str, str]:
    """For each date column that has one, the column with its time of day."""
    clocks = {
        plain(name): name
        for name in frame
        if re.search(_CLOCK_WORD, plain(name)) and _share_matching(frame[name], _CLOCK) >= 0.5
    }
    dates = [
        name
        for name in frame
        if re.search(_DATE_WORD, plain(name))
        and not _share_matching(frame[name], rf"(?!.*{_MIDNIGHT}).*:\d\d.*")
    ]
    if len(dates) == len(clocks) == 1 and re.fullmatch(_CLOCK_WORD, next(iter(clocks))):
        return dict(zip(dates, clocks.values(), strict=True))
    by_stem = {re.sub(_CLOCK_WORD, "", key): name for key, name in clocks.items()}
    stems = {name: re.sub(_DATE_WORD, "", plain(name)) for name in dates}
    return {name: by_stem[stem] for name, stem in stems.items() if stem in by_stem}


def _share_matching(column: pd.Series, pattern: str) -> float:
    matches = sample_of(column).astype(str).str.fullmatch(pattern)
    return matches.sum() / max(1, len(matches))


def _without_placeholders(times: pd.Series) -> pd.Series:
    """Databases write these for "no time". Taken at their word, they would reorder the case."""
    instants = times.to_numpy("datetime64[us]")
    suspect = np.isin(instants, _PLACEHOLDERS)
    real = instants[~suspect & times.notna()]
    if not suspect.any() or not len(real):
        return times
    year = np.timedelta64(365, "D")
    return times.mask(suspect & ((instants < real.min() - year) | (instants > real.max() + year)))


def _with_clock(frame: pd.DataFrame, name: str) -> tuple[pd.Series, list[str]]:
    clock = clock_columns(frame).get(name)
    if clock is None:
        return frame[name], []
    days = frame[name].astype(str).str.replace(_MIDNIGHT, "", regex=True)
    return days + " " + frame[clock].astype(str), [f"The time of day comes from '{clock}'."]
