"""What the tables of a case's events share: their values, and the folding of a long case."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from nsad.log.eventlog import RESOURCE, EventLog
from nsad.ui.shared import text
from nsad.ui.shared.paging import paged

_SHOWN_WHOLE = 20
_CONTEXT = 2  # steps on each side of a notable one
_ROWS_A_PAGE = 200


class Values(NamedTuple):
    titles: list[str]
    rows: list[list[str]]  # one for each event


def event_values(log: EventLog, case: int, columns: Sequence[str]) -> Values:
    """The time that the file gives, the resource, and the columns."""
    events = slice(*log.traces.offsets[case : case + 2])
    names = dict.fromkeys(filter(None, map(log.column, [RESOURCE, *columns])))
    values = log.events.iloc[events][list(names)].rename(columns={RESOURCE: "Resource"})
    if log.local_times is not None:
        values.insert(0, "Time", log.local_times.iloc[events], allow_duplicates=True)
    return Values(list(values), [list(map(_value, row)) for row in values.to_numpy(object)])


def event_table(
    header: Sequence[str], cells: Callable[[int], list[object]], notable: Sequence[bool], key: str
) -> None:
    """A row for each of `notable`. A long table shows only the surroundings of those that are."""
    shown = np.ones(len(notable), bool)
    foldable = len(notable) > _SHOWN_WHOLE and any(notable)
    if foldable and not st.toggle("Show every step", key=f"unfold-{key}"):
        shown = np.convolve(notable, np.ones(2 * _CONTEXT + 1), "same") > 0
    with paged(list(_folded(shown.tolist())), key, _ROWS_A_PAGE) as page:
        body = (cells(item) if isinstance(item, int) else ["⋮", item] for item in page)
        text.show(text.table(header, body))


def _folded(shown: list[bool]) -> Iterator[int | str]:
    """The rows to show, with a note in place of each stretch of the others."""
    for visible, stretch in groupby(range(len(shown)), shown.__getitem__):
        rows = list(stretch)
        yield from rows if visible or len(rows) == 1 else [f"{len(rows)} steps as usual"]


def _value(value: object) -> str:
    if isinstance(value, pd.Timestamp):
        return text.unbroken(f"{value:%Y-%m-%d %H:%M}", value)
    if isinstance(value, float):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    return "" if pd.isna(value) else str(value)
