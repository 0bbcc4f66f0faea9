"""Which further columns of a log a model may learn from."""

import re

import pandas as pd

from nsad.log.eventlog import ACTIVITY, CASE, RESOURCE, TIMESTAMP, EventLog
from nsad.log.read.raw_table import as_numbers
from nsad.log.read.time_column import holds_dates

_MOST_CATEGORIES = 1_000
_MOST_NUMBERED_CATEGORIES = 12  # more numbers than this are amounts
_IDENTIFYING = r"(case|event|trace)?ids?|key|[ug]uid|n[or]|number|index|sorting"
_REVEALING = r"variants?|labels?|(is)?(anomal|outlier|fraud).*|flagged|truth"


def attribute_candidates(log: EventLog) -> list[str]:
    """The further columns that are fit to train on: categories, and no id, variant or label."""
    return [
        name
        for name, column in log.events.items()
        if name not in (CASE, ACTIVITY, TIMESTAMP, RESOURCE)
        and not any(re.fullmatch(f"{_IDENTIFYING}|{_REVEALING}", word) for word in _words(name))
        and _is_categorical(column, len(log))
    ]


def _is_categorical(column: pd.Series, cases: int) -> bool:
    if column.dtype.kind in "fM":
        return False
    values = pd.Series(column.dropna().unique()).astype(str)
    if not 2 <= len(values) <= min(_MOST_CATEGORIES, max(10, cases // 2)):
        return False
    measured = len(values) > _MOST_NUMBERED_CATEGORIES and as_numbers(values).notna().all()
    return not measured and not holds_dates(values)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
