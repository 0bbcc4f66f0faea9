"""What CSV files and sheets share: titles, a header somewhere near the top, and empty rows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest

import numpy as np
import pandas as pd
import pyarrow as pa

from nsad.log import limits
from nsad.log.read.column_names import roles_named
from nsad.log.read.options import ChoiceNeeded
from nsad.log.read.raw_table import RawTable, numbered_apart, tidy_frame
from nsad.log.read.time_column import holds_dates

HEAD_ROWS = 100
_BATCH_ROWS = 1_000  # few enough to stay in the processor's cache
_FIGURE = r"\W*\d[\W\dTZ]*"
_DATE = (
    r"(?i)(\d{1,4}[./-]\w{1,3}[./-]\d{2,4}|(19|20)\d{6}(\d{6})?)"
    r"(,?[ T]\d\d?[:.][\d:.]+(,\d+)?[\w :+-]{0,10})?"
)

Row = Sequence[str]


def header_index(head: Sequence[Row], header_row: int | None = None) -> int:
    """The row that names columns as logs do, or else the row of words above the dated rows."""
    if header_row is not None:
        return max(header_row - 1, 0)
    filled = [[cell.strip() for cell in row if cell.strip()] for row in head]
    usual = np.median([len(cells) for cells in filled if cells] or [0])
    full = [index for index, cells in enumerate(filled) if len(cells) > usual / 2]
    worded = [i for i in full if not any(re.fullmatch(_FIGURE, cell) for cell in filled[i])]
    named = [index for index in worded if roles_named(filled[index]) >= 2]
    if named:
        return max(named, key=lambda index: roles_named(filled[index]))
    for index, below, further in zip(full, full[1:], [*full[2:], *full[-1:]], strict=False):
        if is_dated(filled[below]) and is_dated(filled[further]):
            later = {cell for row in head[below:] if is_dated(row) for cell in enumerate(row)}
            recurs = any(cell in later for cell in enumerate(head[index]) if cell[1].strip())
            if index in worded and not recurs:
                return index
            if is_dated(filled[index]):
                break
    return next(index for index, cells in enumerate(filled) if len(cells) >= usual)


def is_dated(row: Row) -> bool:
    return any(re.fullmatch(_DATE, cell.strip()) for cell in row)


def batches_of(rows: Iterator[Row]) -> Iterator[pa.Table]:
    """Rows of any length as numbered columns of text."""
    while batch := list(islice(rows, _BATCH_ROWS)):
        limits.enforce(max(map(len, batch)), limits.MAX_COLUMNS, "columns")
        columns = list(zip_longest(*batch)) or [("",) * len(batch)]
        yield pa.table({str(n): pa.array(c, pa.large_string()) for n, c in enumerate(columns)})


def grid_table(
    grid: pa.Table, header: int, width: int, note: str, header_row: int | None
) -> RawTable:
    """The table whose first row has the index `header`, and whose rows may have `width` cells."""
    if header >= len(grid):
        raise ChoiceNeeded(f"The file has no row {header + 1:,}.", "header_row")
    frame = tidy_frame(grid[header:])
    frame.index += header + 1
    notes = [note, f"The table starts in row {header + 1}."] if header else [note]
    titles = frame.iloc[0, :width]
    if header_row == 0 or (header_row is None and _is_event(titles.dropna())):
        titles = pd.Series(None, titles.index, dtype=str)
        notes.append("There is no header, so the columns are numbered.")
    headers = _rows_equal_to(titles.dropna(), frame)
    if headers.sum() > 1:
        notes.append(f"Repeats of the header ({headers.sum() - 1:,}) are left out.")
    frame = _select(frame, ~headers & frame.notna().any(axis=1))
    overfull = frame.index[frame.iloc[:, width:].notna().any(axis=1)]
    columns = {
        key: f"column {number}" if pd.isna(title) else title
        for number, (key, title) in enumerate(titles.items(), 1)
        if pd.notna(title) or frame[key].count()
    }
    frame = frame[list(columns)].set_axis(numbered_apart(columns.values()), axis=1)
    return RawTable(frame, tuple(notes), overfull=tuple(overfull))


def grid_of(batches: Iterable[pa.Table]) -> pa.Table:
    kept, rows = [], 0
    for batch in batches:
        rows += batch.num_rows
        limits.enforce(rows - HEAD_ROWS, limits.MAX_EVENTS, "events")
        kept.append(batch)
    return pa.concat_tables(kept, promote_options="default")


def _is_event(cells: pd.Series) -> bool:
    dated = (holds_dates(cells.iloc[[n]]) for n in range(len(cells)))
    return roles_named(cells) < 3 and any(dated)


def _rows_equal_to(titles: pd.Series, frame: pd.DataFrame) -> pd.Series:
    if titles.empty:
        return pd.Series(False, frame.index)
    # Files pasted together keep their byte order marks, in the first cell.
    compared = titles.iloc[1:] if len(titles) > 2 else titles
    return pd.concat([frame[key] == title for key, title in compared.items()], axis=1).all(axis=1)


def _select(frame: pd.DataFrame, kept: pd.Series) -> pd.DataFrame:
    """`frame[kept]`, without a copy in the usual case that only the first row goes."""
    return frame.iloc[1:] if kept.iloc[1:].all() and not kept.iloc[0] else frame[kept]
