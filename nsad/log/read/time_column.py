"""A column of times, however they are spelled."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nsad.log.numbers import as_numbers
from nsad.log.read.calendar_days import ANY_ORDER, DateOrder, day_of, read_days
from nsad.log.read.options import DATE_ORDERS
from nsad.log.read.raw_table import is_text, sample_of

_ZONE_HOURS = {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1,
    "MESZ": 2, "EET": 2, "EEST": 3, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7,
    "MDT": -6, "PST": -8, "PDT": -7, "JST": 9, "AEST": 10, "AEDT": 11,
}  # fmt: skip
_MOMENT = (
    r"(?i)^(?P<date>.{6,}?)[T\s\p{Z},:_-]+(?:at )?(?P<hour>\d\d?)[:.](?P<minute>\d\d?)"
    r"(?:[:.](?P<second>\d\d?)(?:[.,:](?P<fraction>\d{1,6})\d*)?)?[\s\p{Z}]*"
    r"(?:(?P<half>[ap])\.?m\.?|Uhr)?\s*"
    r"(?P<zone>[a-z]*\s?(?:[+-][\d:]+)?)(?:\[.*\]|\s*\(.*\))?(?P<year> \d{4})?$"
)
_COMPACT = (
    r"^((?:19|20)\d\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])"
    r"(?:[T _-]?([01]\d|2[0-4])([0-5]\d)(?:([0-5]\d)[.,]?(\d*))?(Z|[+-]\d\d:?\d\d)?)?(?:\.0)?$"
)
_EPOCH_SECONDS = (8e8, 2.2e9)  # 1995 to 2039
_LEAST_GAP = 10  # in seconds, on average: numbers that lie closer are counted ids
_EXCEL_DAYS = (32_874, 54_789)  # 1990 to 2050
_EXCEL_1970 = 25_569
_YEAR_9999_MICROS = 2.5e17


@dataclass(frozen=True, eq=False)
class Times:
    """Instants are missing where unreadable. They are in UTC, or as they stand without a zone."""

    instants: pd.Series
    offsets: pd.Series | None = None  # of the given clock from UTC
    date_order: str | None = None  # if dates were spelled in a way that needs one
    notes: tuple[str, ...] = ()

    def noting(self, *notes: str) -> "Times":
        return replace(self, notes=(*notes, *self.notes))

    def at(self, rows: np.ndarray, index: pd.Index) -> "Times":
        offsets = None if self.offsets is None else self.offsets.iloc[rows].set_axis(index)
        return replace(self, instants=self.instants.iloc[rows].set_axis(index), offsets=offsets)

    def or_else(self, other: "Times", where: np.ndarray) -> "Times":
        offsets = None if self.offsets is None else self.offsets.mask(where, other.offsets)
        return replace(self, instants=self.instants.mask(where, other.instants), offsets=offsets)


def read_times(column: pd.Series, order: DateOrder = ANY_ORDER) -> Times:
    if isinstance(column.dtype, pd.CategoricalDtype):  # each distinct value is read once
        distinct = pd.Series([None], dtype=str)
        distinct = pd.concat([column.cat.categories.to_series(), distinct], ignore_index=True)
        return read_times(distinct, order).at(column.cat.codes.to_numpy(), column.index)
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        instants = column.dt.tz_convert("UTC")
        return Times(instants, column.dt.tz_localize(None) - instants.dt.tz_localize(None))
    if column.dtype.kind == "M":
        return Times(column)
    if column.dtype.kind == "b" or not column.count():
        return Times(pd.Series(pd.NaT, column.index))
    sample = sample_of(column)
    if _mostly(sample.astype(str).str.fullmatch(_COMPACT)):
        spelled = column.astype(str).str.replace(_COMPACT, r"\1-\2-\3 \4:\5:\6.\7\8", regex=True)
        column = spelled.str.replace(r"[:. ]+(Z|[+-][\d:]+)?$", r"\1", regex=True)
    elif _mostly(as_numbers(sample).notna()):
        return _from_numbers(as_numbers(column))
    return _from_iso(column) or _from_spelled(column, order)


def _from_iso(column: pd.Series) -> Times | None:
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC"), pa.timestamp("ns")):
        try:
            pa.array(sample_of(column)).cast(kind)  # failing is slow, so fail on a few
            instants = pa.array(column).cast(kind).to_pandas().set_axis(column.index)
        except pa.ArrowInvalid:
            continue
        if kind.tz is None:
            return Times(instants)
        ends = column.str.slice(-len("+01:00")).astype("category")
        zones = ends.cat.categories.str.replace(r".*?(Z|[+-][\d:]+)$", r"\1", regex=True)
        offsets = _minutes(pd.Series(zones.map(_offset_minutes))).array
        return Times(instants, pd.Series(offsets.take(ends.cat.codes, allow_fill=True), ends.index))
    return None


def _minutes(numbers: pd.Series) -> pd.Series:
    return pd.Series((numbers.to_numpy(float) * 60).astype("timedelta64[s]"), numbers.index)


def holds_dates(column: pd.Series) -> bool:
    """Whether most values are calendar dates in some order. Bare numbers are not."""
    if not is_text(column):
        return column.dtype.kind == "M"
    days = _split(sample_of(column, 30))["date"]
    return any(_mostly(days.map(day_of, order=order).notna()) for order in DATE_ORDERS)


def holds_compact_dates(column: pd.Series) -> bool:
    """Whether the values are like `20240325`, apart from SAP's zeros for no date."""
    sample = sample_of(column).astype(str)
    sample = sample[~sample.str.fullmatch(r"0*|9999\d+")]
    return len(sample) > 0 and bool(sample.str.fullmatch(_COMPACT).all())


def holds_counted_times(column: pd.Series) -> bool:
    """Whether the values may be seconds (or finer) since 1970, or Excel's days with fractions."""
    numbers = as_numbers(sample_of(column))
    if numbers.empty or numbers.dtype.kind not in "iuf" or numbers.isna().any():
        return False
    values = np.unique(numbers.to_numpy(float))
    if _EXCEL_DAYS[0] <= values[0] and values[-1] < _EXCEL_DAYS[1]:
        return bool((values % 1).any() and len(values) > 1)
    return any(
        _EPOCH_SECONDS[0] <= seconds[0]
        and seconds[-1] <= _EPOCH_SECONDS[1]
        and seconds[-1] - seconds[0] >= _LEAST_GAP * (len(values) - 1)
        for seconds in (values / 1000**scale for scale in range(4))
    )


def _mostly(holds: pd.Series) -> bool:
    return bool(holds.any() and holds.mean() >= 0.5)


def _from_numbers(numbers: pd.Series) -> Times:
    values = numbers.to_numpy(float, na_value=np.nan)
    largest = np.abs(values[np.isfinite(values)]).max(initial=0)
    if not (values < _EXCEL_DAYS[0]).any() and largest < _EXCEL_DAYS[1]:
        micros, meaning = ((values - _EXCEL_1970) * 86_400e3).round() * 1e3, "Excel's day numbers"
    else:
        scale = int(np.searchsorted([1e11, 1e14, 1e17], largest))
        micros = (values * 1e6 / 1000**scale).round()
        meaning = ("", "milli", "micro", "nano")[scale] + "seconds since the start of 1970"
    times = np.where(np.abs(micros) < _YEAR_9999_MICROS, micros, np.nan).astype("datetime64[us]")
    return Times(pd.Series(times, numbers.index)).noting(
        f"The times are numbers, read as {meaning}."
    )


def _split(column: pd.Series) -> pd.DataFrame:
    """Date, clock and zone as text. A value without a clock is all date."""
    text = pa.array(column.fillna(""), pa.large_string())
    parts = pa.Table.from_struct_array(pc.extract_regex(text, _MOMENT)).to_pandas()
    parts["date"] = (parts["date"] + parts["year"]).fillna(text.to_pandas())
    return parts.fillna("")


def _from_spelled(column: pd.Series, order: DateOrder) -> Times:
    codes, distinct = pd.factorize(column)
    parts = _split(pd.Series(distinct))
    days, date_order = read_days(parts["date"], order)
    notes = [f"Dates are read {date_order}."] if date_order else []
    times = days + _clock(parts)
    zones = parts["zone"].astype("category")
    offsets = {zone: _offset_minutes(zone) for zone in zones.cat.categories}
    known = {minutes for minutes in offsets.values() if not np.isnan(minutes)}
    if len(known) <= 1:
        offsets[""] = max(known, default=0)
    if len(known) == 1 and zones.eq("").any():
        notes.append("Times without a time zone are taken to be in that of the others.")
    shifts = _minutes(zones.map(offsets))
    times = (times - shifts).dt.tz_localize("UTC" if known else None)
    instants, shifts = (
        pd.Series(values.array.take(codes, allow_fill=True), column.index)
        for values in (times, shifts)
    )
    return Times(instants, shifts if known else None, date_order, tuple(notes))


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
