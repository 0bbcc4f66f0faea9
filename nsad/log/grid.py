"""What CSV files and sheets share: titles, a header somewhere near the top, and empty rows."""

from collections.abc import Iterable, Sequence
from itertools import islice, zip_longest

import numpy as np
import pandas as pd
import pyarrow as pa

from nsad.log import limits
from nsad.log.names import roles_named
from nsad.log.table import RawTable, numbered_apart, tidy_frame
from nsad.log.times import holds_dates

HEAD_ROWS = 100
_BATCH_ROWS = 50_000

Row = Sequence[str]


def header_index(head: Sequence[Row]) -> int:
    """The first row that names columns as logs do, or else the first that is as full as most."""
    filled = [[cell for cell in row if cell.strip()] for row in head]
    widths = [len(cells) for cells in filled]
    usual = np.median([width for width in widths if width] or [0])
    for index, cells in enumerate(filled):
        is_setting = bool(cells) and cells[0].rstrip().endswith(":")  # such as "Exported: today"
        full = len(cells) >= usual and not is_setting
        if full or (len(cells) > usual / 2 and roles_named(cells) >= 2):
            return index
    return 0


def cells_of(rows: Iterable[Row]) -> pa.Table:
    """Rows of any length as columns of text."""
    batches, count, remaining = [], 0, iter(rows)
    while batch := list(islice(remaining, _BATCH_ROWS)):
        count += len(batch)
        limits.enforce(count, limits.MAX_EVENTS + HEAD_ROWS, "rows")
        limits.enforce(max(map(len, batch)), limits.MAX_COLUMNS, "columns")
        columns = list(zip_longest(*batch)) or [(None,) * len(batch)]
        batches.append(pa.table({f"f{n}": pa.array(c, pa.string()) for n, c in enumerate(columns)}))
    return pa.concat_tables(batches, promote_options="default")


def grid_table(header: Row, index: int, cells: pa.Table, notes: list[str]) -> RawTable:
    """The table whose `header` is row `index` of the file. `cells` begins with that row."""
    frame = tidy_frame(cells)
    frame.index += index + 1
    if index:
        notes = [*notes, f"The table starts in row {index + 1}."]
    titles = frame.iloc[0]
    dated = (holds_dates(pd.Series([cell], dtype=str)) for cell in titles.dropna().head(50))
    if roles_named(list(header)) < 2 and any(dated):
        titles = pd.Series(None, titles.index, dtype=str)
        notes = [*notes, "There is no header, so the columns are numbered."]
    headers = _rows_equal_to(titles.dropna(), frame)
    if headers.sum() > 1:
        notes = [
            *notes,
            f"The header is repeated {headers.sum() - 1:,} times; those are no events.",
        ]
    kept = ~headers & frame.notna().any(axis=1)
    frame = frame.iloc[1:] if kept.iloc[1:].all() and not kept.iloc[0] else frame[kept]
    beyond = frame.iloc[:, len(header) :].notna().any(axis=1)
    columns = {
        key: f"column {number}" if pd.isna(title) else title
        for number, (key, title) in enumerate(titles.iloc[: len(header)].items(), 1)
        if pd.notna(title) or frame[key].count()
    }
    frame = frame[list(columns)].set_axis(numbered_apart(columns.values()), axis=1)
    return RawTable(frame, tuple(notes), overfull=tuple(frame.index[beyond]))


def _rows_equal_to(titles: pd.Series, frame: pd.DataFrame) -> pd.Series:
    if titles.empty:
        return pd.Series(False, frame.index)
    # Files pasted together keep their byte order marks, in the first cell.
    compared = titles.iloc[1:] if len(titles) > 2 else titles
    return pd.concat([frame[key] == title for key, title in compared.items()], axis=1).all(axis=1)
