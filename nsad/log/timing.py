"""An event's time where it takes several columns: a date and a clock, or a start and an end."""

import re

import pandas as pd

from nsad.log import names
from nsad.log.names import plain
from nsad.log.table import sample_of
from nsad.log.times import read_times

_CLOCK = r"(?i)\d\d?:\d\d(:\d\d([.,]\d+)?)?\s*([ap]m)?|\d{6}"
_CLOCK_WORDS = (("date", "time"), ("day", "time"), ("datum", "zeit"), ("datum", "uhrzeit"))
_NO_TIME = ("na", "n/a", "nan", "nat", "null", "none", "-")


def event_times(
    frame: pd.DataFrame, name: str, date_order: str | None
) -> tuple[pd.Series, list[str]]:
    """The times of column `name`, missing where unreadable, and the assumptions made."""
    spelled, notes = _with_clock(frame, name)
    start = start_column(frame)
    if start is not None and re.fullmatch(names.END, plain(name)):
        unfinished = spelled.isna() | frame[name].astype(str).str.lower().isin(_NO_TIME)
        notes.append(f"Events are timed by their end; lifecycle 'start' uses '{start}' instead.")
        if unfinished.any():
            starts = _with_clock(frame, start)[0]
            spelled = spelled.astype(str).mask(unfinished, starts.astype(str))
            notes.append(f"Events without an end ({unfinished.sum():,}) are timed by their start.")
    times, said = read_times(spelled, date_order)
    return times, notes + said


def start_column(frame: pd.DataFrame) -> str | None:
    clocks = clock_columns(frame).values()
    starts = [name for name in frame if re.fullmatch(names.START, plain(name))]
    starts = [name for name in starts if name not in clocks]
    return starts[0] if len(starts) == 1 else None


def clock_columns(frame: pd.DataFrame) -> dict[str, str]:
    """For each date column that has one, the column with its time of day."""
    by_plain = {plain(name): name for name in frame}
    pairs = {}
    for key, name in by_plain.items():
        for date_word, clock_word in _CLOCK_WORDS:
            if date_word not in key:
                continue
            clock = by_plain.get(key.replace(date_word, clock_word))
            if clock is None and key in ("date", "datum"):
                clock = by_plain.get("timeofday") or by_plain.get("timestamp")
            if clock and sample_of(frame[clock]).astype(str).str.fullmatch(_CLOCK).mean() >= 0.5:
                pairs[name] = clock
    return pairs


def _with_clock(frame: pd.DataFrame, name: str) -> tuple[pd.Series, list[str]]:
    clock = clock_columns(frame).get(name)
    if clock is None:
        return frame[name], []
    days = frame[name].astype(str).str.replace(r"[ T]00:00(:00(\.0+)?)?$", "", regex=True)
    return days + " " + frame[clock].astype(str), [f"The time of day comes from '{clock}'."]
