"""A column of times, however they are spelled. One date order holds for the whole column."""

import re
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nsad.log.options import DATE_ORDERS, ChoiceNeeded
from nsad.log.table import as_numbers, is_text, sample_of

_MONTHS = {
    name: number
    for number, names in enumerate(
        [
            "january januar januari", "february februar februari", "march märz mrz maart mrt",
            "april", "may mai mei", "june juni", "july juli", "august augustus", "september",
            "october oktober", "november", "december dezember",
        ],
        1,
    )
    for full in names.split()
    for name in (full, full[:3], full[:4])
}  # fmt: skip
_WEEKDAY = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*"
_ZONE_HOURS = {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1,
    "MESZ": 2, "EET": 2, "EEST": 3, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7,
    "MDT": -6, "PST": -8, "PDT": -7, "JST": 9, "AEST": 10, "AEDT": 11,
}  # fmt: skip
_MOMENT = (
    r"(?i)^(?P<date>.{6,}?)[T\s\p{Z},:_-]+(?:at )?(?P<hour>\d\d?)[:.](?P<minute>\d\d?)"
    r"(?:[:.](?P<second>\d\d?)(?:[.,:](?P<fraction>\d{1,6})\d*)?)?[\s\p{Z}]*"
    r"(?:(?P<half>[ap])\.?m\.?)?\s*(?P<zone>[a-z]*\s?(?:[+-][\d:]+)?)(?P<year> \d{4})?$"
)
_COMPACT = r"^((?:19|20)\d\d)([01]\d)([0-3]\d)(?:[T _]?([0-2]\d)([0-5]\d)([0-5]\d)?(Z?))?$"
_EXCEL_DAYS = (32_874, 54_789)  # 1990 to 2050
_EXCEL_1970 = 25_569


def read_times(column: pd.Series, date_order: str | None = None) -> tuple[pd.Series, list[str]]:
    """The instants, missing where unreadable, and the assumptions made.

    Times with an offset come back in UTC, and those without one as they stand.
    """
    if column.dtype.kind == "M":
        return column, []
    if column.dtype.kind == "b" or not column.count():
        return pd.Series(pd.NaT, column.index), []
    sample = sample_of(column)
    if _mostly(sample.astype(str).str.fullmatch(_COMPACT)):
        spelled = pc.replace_substring_regex(
            pa.array(column.astype(str)), _COMPACT, r"\1-\2-\3 \4:\5:\6\7"
        )
        column = _series(pc.utf8_rtrim(spelled, ": "), column)
    elif _mostly(as_numbers(sample).notna()):
        return _from_numbers(as_numbers(column))
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC"), pa.timestamp("ns")):
        try:
            pa.array(sample_of(column)).cast(kind)  # failing is slow, so fail on a few
            return _series(pa.array(column).cast(kind), column), []
        except pa.ArrowInvalid:
            continue
    return _from_spelled(column, date_order)


def holds_dates(column: pd.Series) -> bool:
    """Whether most values are calendar dates in some order. Bare numbers are not."""
    if not is_text(column):
        return column.dtype.kind == "M"
    days = _split(sample_of(column, 30))["date"]
    return any(_mostly(days.map(lambda day, o=o: _day(day, o)).notna()) for o in DATE_ORDERS)


def _mostly(holds: pd.Series) -> bool:
    return bool(holds.any() and holds.mean() >= 0.5)


def _series(values: pa.Array, like: pd.Series) -> pd.Series:
    return values.to_pandas().set_axis(like.index)


def _from_numbers(numbers: pd.Series) -> tuple[pd.Series, list[str]]:
    values = numbers.to_numpy(float, na_value=np.nan)
    largest = np.abs(values[np.isfinite(values)]).max(initial=0)
    if not (values < _EXCEL_DAYS[0]).any() and largest < _EXCEL_DAYS[1]:
        micros, meaning = ((values - _EXCEL_1970) * 86_400e3).round() * 1e3, "Excel's day numbers"
    else:
        scale = int(np.searchsorted([1e11, 1e14, 1e17], largest))
        micros = (values * 1e6 / 1000**scale).round()
        meaning = ("", "milli", "micro", "nano")[scale] + "seconds since the start of 1970"
    times = np.where(np.abs(micros) < 2.5e17, micros, np.nan).astype("datetime64[us]")
    return pd.Series(times, numbers.index), [f"The times are numbers, read as {meaning}."]


def _split(column: pd.Series) -> pd.DataFrame:
    """Date, clock and zone as text. A value without a clock is all date."""
    text = pa.array(column.fillna(""), pa.large_string())
    parts = pa.Table.from_struct_array(pc.extract_regex(text, _MOMENT)).to_pandas()
    parts["date"] = (parts["date"] + parts["year"]).fillna(text.to_pandas())
    return parts.fillna("")


def _from_spelled(column: pd.Series, date_order: str | None) -> tuple[pd.Series, list[str]]:
    codes, distinct = pd.factorize(column)
    parts = _split(pd.Series(distinct))
    days, notes = _days(parts["date"], date_order)
    times = days + _clock(parts)
    zones = parts["zone"].astype("category")
    offsets = {zone: _offset_minutes(zone) for zone in zones.cat.categories}
    known = {minutes for minutes in offsets.values() if not np.isnan(minutes)}
    if len(known) <= 1:
        offsets[""] = max(known, default=0)
    if len(known) == 1 and zones.eq("").any():
        notes.append("Times without a time zone are taken to be in that of the others.")
    times -= pd.to_timedelta(zones.map(offsets).astype(float), unit="m").dt.as_unit("us")
    times = times.dt.tz_localize("UTC" if known else None)
    return pd.Series(times.array.take(codes, allow_fill=True), column.index), notes


def _clock(parts: pd.DataFrame) -> pd.Series:
    hour, minute, second = (_integers("0" + parts[name]) for name in ("hour", "minute", "second"))
    half = parts["half"].str.lower()
    valid = (hour <= np.where(half == "", 24, 12)) & (minute < 60) & (second <= 60)
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "p"))
    micros = ((hour * 60 + minute) * 60 + second) * 10**6
    micros += _integers(parts["fraction"].str.ljust(6, "0"))
    return pd.Series(micros.astype("timedelta64[us]")).where(valid)


def _integers(digits: pd.Series) -> np.ndarray:
    return pa.array(digits).cast(pa.int64()).to_numpy()


def _offset_minutes(zone: str) -> float:
    match = re.fullmatch(r"(?:UTC|GMT)?\s?([+-])(\d\d?):?([0-5]\d)?", zone.upper())
    if not match:
        return _ZONE_HOURS.get(zone.upper().strip(), np.nan) * 60
    return int(f"{match[1]}1") * (int(match[2]) * 60 + int(match[3] or 0))


def _days(spelled: pd.Series, date_order: str | None) -> tuple[pd.Series, list[str]]:
    codes, distinct = pd.factorize(spelled)
    readings = {
        order: pd.Series(np.array([_day(text, order) for text in distinct], "datetime64[us]"))
        for order in DATE_ORDERS
    }
    written_in_full = readings["day-first"].isna().all() and readings["month-first"].isna().all()
    if date_order is None or written_in_full:
        date_order = _fitting_order(readings, distinct, np.bincount(codes))
    days = readings[date_order].take(codes).reset_index(drop=True)
    return days, [f"Dates are read {date_order}."]


def _fitting_order(readings: dict[str, pd.Series], spelled: pd.Index, counts: np.ndarray) -> str:
    read = {order: counts[days.notna()].sum() for order, days in readings.items()}
    fitting = [order for order in readings if read[order] == max(read.values())]
    first = readings[fitting[0]]
    # Nearly any 25/03/24 could be a day in 2025, but read so, one month spans thirty years.
    spans = {order: readings[order].max() - readings[order].min() for order in fitting}
    if "year-first" in fitting[1:] and not spans["year-first"] < spans[fitting[0]]:
        fitting.remove("year-first")
    for other in fitting[1:]:
        if not readings[other].equals(first):
            example = spelled[first.ne(readings[other]) & (first.notna() | readings[other].notna())]
            question = f"Dates such as '{example[0]}' can be read in more than one way."
            raise ChoiceNeeded(question, "date_order", fitting)
    return fitting[0]


def _day(text: str, order: str) -> date | None:
    plain = re.sub(rf"{_WEEKDAY}|(?<=\d)(st|nd|rd|th)\b|[年月日]", " ", text.lower())
    match re.findall(r"[0-9]+|[^\W\d_]+", plain), order:
        case [month, day, year], _ if month in _MONTHS:
            pass
        case [day, month, year], "day-first":
            pass
        case [month, day, year], "month-first":
            pass
        case [year, month, day], "year-first":
            pass
        case _:
            return None
    if len(year) not in (2, 4) or len(day) > 2 or len(month) > 9:
        return None
    try:
        century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
        return date(century + int(year), _MONTHS.get(month) or int(month), int(day))
    except ValueError:
        return None
