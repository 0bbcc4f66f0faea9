"""Several logs of one process as one, though their files spelt their columns differently."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from nsad.errors import NsadError
from nsad.log.eventlog import CASE, OFFSET, TIMESTAMP, EventLog
from nsad.log.numbers import as_numbers
from nsad.log.read.raw_table import as_categories


def conform(export: EventLog, history: EventLog) -> EventLog:
    """The export with the history's names for its columns, and on the history's clock."""
    strange = [name for name in export.attributes if name not in history.events]
    names = {history.column(name): name for name in strange}
    free = {old: new for new, old in names.items() if new and new not in export.events}
    events = export.events.rename(columns=free)
    if (TIMESTAMP in events) != (TIMESTAMP in history.events):
        has, lacks = "The earlier exports have", "this one has"
        if TIMESTAMP in events:
            has, lacks = "This export has", "the earlier ones have"
        raise NsadError(f"{has} times and {lacks} none, so their events cannot be put in order.")
    if TIMESTAMP in events and events[TIMESTAMP].dt.tz != history.events[TIMESTAMP].dt.tz:
        if OFFSET in history.events:
            raise NsadError(
                "The earlier exports give their times with an offset from UTC and this one does "
                "not, so its events cannot be matched with theirs. Export it in the same way."
            )
        assert export.local_times is not None
        zone = history.events[TIMESTAMP].dt.tz
        events[TIMESTAMP] = (events[TIMESTAMP] if zone else export.local_times).dt.tz_localize(zone)
        events = events.drop(columns=OFFSET, errors="ignore")
    return export.with_events(events)


def joined(logs: Sequence[EventLog]) -> EventLog:
    """Logs of different cases as one, with the first one's notes and options."""
    return logs[0].with_events(compact(stack([log.events for log in logs])))


def stack(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Tables of events below each other. A column that one of them lacks is blank there."""
    names = dict.fromkeys(name for table in tables for name in table)
    return pd.DataFrame({name: _stacked_column(tables, name) for name in names})


def compact(events: pd.DataFrame) -> pd.DataFrame:
    """Drops unused categories and sorts the rest, so that codes do not depend on the format."""
    events = events.reset_index(drop=True)
    for name, column in events.select_dtypes("category").items():
        codes = column.cat.codes.unique()
        used = column.cat.categories[codes[codes >= 0]]
        if name != CASE:
            events[name] = column.cat.set_categories(used.sort_values())
        elif len(used) < len(column.cat.categories):
            events[name] = column.cat.set_categories(used)
    return events


def _stacked_column(tables: Sequence[pd.DataFrame], name: str) -> pd.Series:
    columns = [table.get(name) for table in tables]
    filled = [column if column is not None and column.count() else None for column in columns]
    blank = next(column for column in (*filled, *columns) if column is not None).array[:0]
    parts = [
        pd.Series(blank.take(np.full(len(table), -1), allow_fill=True))
        if column is None
        else column
        for table, column in zip(tables, filled, strict=True)
    ]
    kinds = {part.dtype.kind for part in parts}
    if "O" in kinds and kinds & set("iuf"):  # such as from CSV and from Parquet
        numbers = [as_numbers(part) for part in parts]
        if all(new.count() == old.count() for new, old in zip(numbers, parts, strict=True)):
            parts = numbers
    alike = len({str(getattr(part.dtype, "tz", None)) + part.dtype.kind for part in parts}) == 1
    if all(part.dtype.kind in "iuf" for part in parts) or (alike and "O" not in kinds):
        return pd.concat(parts, ignore_index=True)
    texts = [part if part.dtype == "category" else as_categories(part) for part in parts]
    return pd.Series(union_categoricals([_of_text(text) for text in texts]))


def _of_text(column: pd.Series) -> pd.Categorical:
    names = column.cat.categories.astype(str)
    return pd.Categorical.from_codes(np.asarray(column.cat.codes), names, validate=False)
