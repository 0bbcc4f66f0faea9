"""Exports that keep the date in one column and the time of day in another."""

import re

import pandas as pd

from nsad.log.read import column_names
from nsad.log.read.column_names import plain
from nsad.log.read.raw_table import as_categories, sample_of
from nsad.log.read.time_column import holds_compact_dates, holds_dates, read_times

_SPELLED = r"(?i)([01]?\d|2[0-4]):\d\d(:\d\d([.,]\d+)?)?\s*([ap]\.?m\.?|Uhr|Z|[+-]\d\d:?\d\d)?"
_SIX_DIGITS = r"([01]\d|2[0-3])[0-5]\d[0-5]\d|240000"
_DOTTED = r"([01]?\d|2[0-4])\.[0-5]\d(\.[0-5]\d)?"
_MIDNIGHT = r"[ T]0?0:00(:00(\.0+)?)?$"
_CLOCK_WORD = "timestamp|timeofday|time?|clock|hour|uhrzeit|zeit|zet|uhr|tijd|heure|hora|tm$"
_DATE_WORD = "datum|date?|day|fecha|dt$"
_OTHER_WORD = (  # spans of time, and numbers that may happen to look like a clock
    "dur[aée]|dauer|duur|elapsed|wait|spent|taken|effort|hours|minutes|stunden|"
    "(lead|cycle|processing|work|working)time|arbeitszeit|(id|nr|number|nummer|amount|no)$"
)


def clocks_by_date(frame: pd.DataFrame) -> dict[str, list[str]]:
    """For each column of bare dates, the columns that may hold its time of day."""
    names, samples = list(frame), {name: sample_of(frame[name]).astype(str) for name in frame}
    possible = [name for name in names if _may_be_clock(name, samples[name])]
    dates = [name for name in names if _holds_bare_dates(name, samples[name])] if possible else []
    following = {date: "".join(names[names.index(date) + 1 :][:1]) for date in dates}
    clocks = [
        name
        for name in possible
        if name not in dates
        and (_is_evident(name, samples[name]) or _is_beside(name, samples[name], following))
    ]
    named = {date: [c for c in clocks if _stem(c) == _stem(date) != ""] for date in dates}
    free = [clock for clock in clocks if not any(clock in own for own in named.values())]
    rest = [date for date in dates if not named[date]]
    rest = [date for date in rest if not re.search(column_names.NOT_EVENT_TIME, date)] or rest
    beside = {date: [following[date]] for date in rest if following[date] in free}
    if len(dates) > 1 and len(free) > 1 and beside:
        named |= beside
    else:
        named |= dict.fromkeys(rest, free)
    return {date: own for date, own in named.items() if own}


def with_clock(frame: pd.DataFrame, date: str, clock: str | None) -> pd.Series:
    if clock is None:
        return frame[date]
    days = as_categories(frame[date]).astype(str).str.replace(_MIDNIGHT, "", regex=True)
    if _are_day_numbers(sample_of(days)):
        days = read_times(days).instants.astype(str)
    days = days.str.replace(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", regex=True)
    clocks = as_categories(frame[clock]).astype(str)
    colons = _padded(clocks).str.replace(r"^(\d\d)(\d\d)(\d\d)$", r"\1:\2:\3", regex=True)
    return days + " " + colons


def _padded(clocks: pd.Series) -> pd.Series:
    """`91500` and `915` as `091500`: a spreadsheet drops the leading zeros."""
    digits = clocks.str.isdigit()
    seconds_too = not digits.any() or clocks[digits].str.len().max() > 4
    return clocks.mask(digits, clocks.str.zfill(6) if seconds_too else clocks.str.zfill(4) + "00")


def _may_be_clock(name: str, sample: pd.Series) -> bool:
    if sample.empty or re.search(_OTHER_WORD, plain(name)):
        return False
    if sample.str.fullmatch(_SPELLED).mean() >= 0.5 or sample.str.fullmatch(_DOTTED).all():
        return True
    return sample.str.len().median() >= 3 and _padded(sample).str.fullmatch(_SIX_DIGITS).all()


def _is_evident(name: str, sample: pd.Series) -> bool:
    return bool(sample.str.contains(":").any() or re.search(_CLOCK_WORD, plain(name)))


def _is_beside(name: str, sample: pd.Series, following: dict[str, str]) -> bool:
    """Bare digits under another name are a clock only next to a date, and if they are not round."""
    long = sample.str.fullmatch(r"\d{5,6}").mean() >= 0.5
    return name in following.values() and long and not sample.str.endswith("000").all()


def _holds_bare_dates(name: str, sample: pd.Series) -> bool:
    if _are_day_numbers(sample):
        return bool(re.search(_DATE_WORD, plain(name)))
    days = sample.str.replace(_MIDNIGHT, "", regex=True)
    if days.str.contains(r":\d\d|\d{9}").any():
        return False
    return holds_dates(days) or holds_compact_dates(days)


def _are_day_numbers(sample: pd.Series) -> bool:
    """Whole days as Excel counts them, from 1990 to 2050."""
    return len(sample) > 0 and sample.str.fullmatch(r"(3[3-9]|4\d|5[0-3])\d{3}(\.0)?").all()


def _stem(name: str) -> str:
    return re.sub(f"{_CLOCK_WORD}|{_DATE_WORD}", "", plain(name))
