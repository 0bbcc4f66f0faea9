"""Which further columns of a log a model may learn from."""

import re
from collections.abc import Iterable

import pandas as pd

from nsad.errors import NsadError
from nsad.log.eventlog import OWN_COLUMNS, RESOURCE, EventLog, per_log
from nsad.log.numbers import as_numbers
from nsad.log.read.options import quoted
from nsad.log.read.time_column import holds_dates

_MOST_CATEGORIES = 1_000
_MOST_NUMBERED_CATEGORIES = 12  # more numbers than this are amounts
_NUMERIC_SHARE = 0.9  # of the distinct values; the rest are words such as "unknown"
_NUMBERED = r"codes?|zip|postcode|article|resource|actor|user|type|year"  # numbers that only name
_IDENTIFYING = r"(case|event|trace)?ids?|key|[ug]uid|n[or]|number|index|sorting"
_REVEALING = r"variants?|labels?|(is)?(anomal|outlier|fraud).*|flagged|truth"


@per_log
def attribute_candidates(log: EventLog) -> list[str]:
    """The further columns that are fit to train on: categories, and no id, variant or label."""
    return [name for name in _harmless(log) if _is_categorical(log.events[name], len(log))]


@per_log
def amount_candidates(log: EventLog) -> list[str]:
    """The further columns that hold amounts."""
    return [name for name in _harmless(log) if is_numeric(log, name)]


def is_numeric(log: EventLog, column: str) -> bool:
    """Whether a column holds amounts, as against a few numbered categories or ids."""
    if column in OWN_COLUMNS or _is_named(column, f"{_IDENTIFYING}|{_NUMBERED}"):
        return False
    values = log.events[column].dropna().drop_duplicates()
    if values.dtype.kind in "mMb" or values.astype(str).str.match(r"0\d").any():
        return False
    numbers = as_numbers(values).dropna().astype(float)
    varied = len(numbers) > (2 if (numbers % 1).any() else _MOST_NUMBERED_CATEGORIES)
    return varied and len(numbers) >= _NUMERIC_SHARE * len(values)


def check_attributes(log: EventLog, names: Iterable[str]) -> tuple[str, ...]:
    """The columns that answer to `names`, or an `NsadError` if one must not be trained on."""
    columns = []
    for name in names:
        column = log.column(name)
        if column is None:
            known = quoted(log.events.columns.intersection([RESOURCE, *log.attributes]), 20)
            raise NsadError(f"The log has no column '{name}'. It has {known or 'no attributes'}.")
        if reason := _objection(log, column):
            raise NsadError(f"A model cannot learn from '{name}': {reason}.")
        columns.append(column)
    return tuple(dict.fromkeys(columns))


def _objection(log: EventLog, column: str) -> str | None:
    values = log.events[column]
    if column == RESOURCE:
        return None
    if column in OWN_COLUMNS:
        return "it is the case id, the activity or the time, which are no attributes"
    if _is_named(column, _REVEALING):
        return "it gives away which cases are anomalous, and a new log will not have it"
    if holds_dates(values.dropna().drop_duplicates().astype(str)):
        return "it holds times"
    if values.nunique() > max(10, len(log) // 2) and not is_numeric(log, column):
        return "it is an id or free text, as hardly any cases share a value"
    return None


def _harmless(log: EventLog) -> list[str]:
    return [name for name in log.attributes if not _is_named(name, f"{_IDENTIFYING}|{_REVEALING}")]


def _is_named(name: str, pattern: str) -> bool:
    return any(re.fullmatch(pattern, word) for word in _words(name))


def _is_categorical(column: pd.Series, cases: int) -> bool:
    if column.dtype.kind in "fmM":
        return False
    values = pd.Series(column.dropna().unique()).astype(str)
    if not 2 <= len(values) <= min(_MOST_CATEGORIES, max(10, cases // 2)):
        return False
    measured = len(values) > _MOST_NUMBERED_CATEGORIES and as_numbers(values).notna().all()
    return not measured and not holds_dates(values)


def _words(name: str) -> list[str]:
    return re.findall(
        r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=ID)(?=[a-z]{2})", " ", name).lower()
    )
