"""Whether a text file without a final line end broke off inside its last row."""

import re
from collections import Counter

import pandas as pd
import pyarrow as pa

from nsad.log.read.time_column import holds_compact_dates, holds_dates

_COMPARED_ROWS = 2_000
_SURPRISE = 0.02  # a cell of a new shape is suspect only in a column where that is this rare


def is_cut(rows: pa.Table) -> bool:
    """`rows` begin with the header. A cell that a row lacks is null, and an empty one is text."""
    recent = rows[-_COMPARED_ROWS:]
    cells = zip(*(column.to_pylist() for column in recent.columns), strict=True)
    *earlier, last = ([cell for cell in row if cell is not None] for row in cells)
    earlier = [row for row in earlier if any(row)]
    if not earlier or not any(cell.strip() for cell in last):
        return False
    named = max(number for number, cell in enumerate(earlier[0], 1) if cell)
    if len(last) < min(named, *map(len, earlier)):
        return True
    above = [row[len(last) - 1] for row in earlier[1:] if len(row) >= len(last)]
    return _is_beginning(last[-1], above)


def _is_beginning(cell: str, above: list[str]) -> bool:
    """Whether the cell looks like no cell above it, but like the first part of one."""
    shape, shapes = _shape(cell), Counter(map(_shape, above))
    if shape in shapes or not any(other.startswith(shape) for other in shapes):
        return False
    column = pd.Series(above, dtype=str)
    if shape and (holds_dates(column) or holds_compact_dates(column)):
        return True
    seen_once = sum(count == 1 for count in shapes.values())
    return seen_once + 1 <= _SURPRISE * len(above)


def _shape(cell: str) -> str:
    return re.sub(r"\d", "0", cell.strip())
