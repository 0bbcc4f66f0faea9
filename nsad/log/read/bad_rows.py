"""Rows that cannot be events: found, named, and left out only on request."""

import numpy as np
import pandas as pd

from nsad.errors import NsadError
from nsad.log.eventlog import ACTIVITY, CASE, TIMESTAMP, Mask
from nsad.log.read.columns import CLOCK
from nsad.log.read.options import BadRows, ChoiceNeeded
from nsad.log.read.raw_table import RawTable

_NAMED = 5
_ROUNDED_ID = r"\d[.,]\d+[eE]\+\d\d"  # what spreadsheets make of long numbers; it merges cases


def bad_rows(
    table: RawTable, columns: dict[str, str], events: pd.DataFrame, skip: bool
) -> tuple[Mask, list[str]]:
    """Which rows of `events`, still in the table's order, to leave out, and a note of it."""
    lacking = events[[role for role in (CASE, ACTIVITY, TIMESTAMP) if role in events]].isna()
    ids = events[CASE].cat.categories
    lacking[CASE] |= events[CASE].isin(ids[ids.str.fullmatch(_ROUNDED_ID)])
    bad = lacking.any(axis=1).to_numpy() | events.index.isin([*table.overfull, table.cut_row or -1])
    if not bad.any():
        return bad, []
    faults = [
        _describe(table, row, columns, lacking.iloc[row].idxmax())
        for row in np.flatnonzero(bad)[:_NAMED]
    ]
    listing = "; ".join(faults) + ("; and so on" if bad.sum() > len(faults) else "")
    if TIMESTAMP in lacking and lacking[TIMESTAMP].all():
        question = f"No time can be read: {listing}. Which column holds the time?"
        raise ChoiceNeeded(question, TIMESTAMP)
    if bad.all():
        raise NsadError(f"No row can be read as an event: {listing}.")
    count = f"{bad.sum():,} of {len(bad):,} events"
    if not skip:
        raise BadRows(
            f"{count} cannot be read: {listing}. Correct the file, or leave those rows out."
        )
    return bad, [f"Skipped {count}, as asked: {listing}."]


def _describe(table: RawTable, row: int, columns: dict[str, str], role: str) -> str:
    place, value = table.frame.index[row], table.frame[columns[role]].iloc[row]
    if place == table.cut_row:
        return f"row {place} is cut off (if the file is whole, end it with a line break)"
    if place in table.overfull:
        fault = "more cells than the header (is a separator in its text not quoted?)"
    elif pd.isna(value):
        fault = f"no {role} in '{columns[role]}'"
    elif role == CASE:
        fault = f"the case id '{value}', which a spreadsheet has rounded (export it as text)"
    elif CLOCK in columns:
        clock = table.frame[columns[CLOCK]].iloc[row]
        clock = f"nothing in '{columns[CLOCK]}'" if pd.isna(clock) else f"'{str(clock)[:80]}'"
        fault = f"the unreadable time '{str(value)[:80]}' with {clock}"
    else:
        fault = f"the unreadable time '{str(value)[:80]}'"
    return f"{table.unit} {place} has {fault}"
