"""A small table that a person has kept, perhaps in a spreadsheet."""

from collections.abc import Sequence

import pandas as pd

from nsad.errors import NsadError
from nsad.log.read.options import ReadOptions, quoted
from nsad.log.read.raw_table import as_categories
from nsad.log.read.reader import read_table
from nsad.log.read.source import Source, name_of


def read_text_table(source: Source | pd.DataFrame, needed: Sequence[str]) -> pd.DataFrame:
    """Every cell as text, blanks too, under lower-case titles. The index is the row's number."""
    table = read_table(source)
    if len(needed) == 1 and needed[0] not in table.frame.columns.str.lower():
        # A spreadsheet that separates by semicolons saves a lone column with its commas bare.
        table = read_table(source, ReadOptions(separator=";"))
    frame = table.frame.rename(columns=str.lower)
    name = "The table" if isinstance(source, pd.DataFrame) else f"'{name_of(source)}'"
    if missing := [title for title in needed if title not in frame]:
        raise NsadError(
            f"{name} needs a column '{missing[0]}', but has {quoted(table.frame.columns, 10)}."
        )
    if table.overfull:
        raise NsadError(
            f"{name} has more cells than titles in row {table.overfull[0]}. "
            "Put a cell that holds a comma in double quotes."
        )
    cells = {title: as_categories(cells).astype(str).fillna("") for title, cells in frame.items()}
    return pd.DataFrame(cells, frame.index)
