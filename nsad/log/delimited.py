"""CSV, TSV and their kin. Every cell is read as text."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from nsad.errors import NsadError
from nsad.log import limits
from nsad.log.grid import HEAD_ROWS, Row, cells_of, grid_table, header_index
from nsad.log.names import roles_named
from nsad.log.options import ChoiceNeeded
from nsad.log.source import BLOCK_BYTES, encoding_of, peek
from nsad.log.table import RawTable

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_HEAD_BYTES = 2**17


def read_delimited(stream: IO[bytes], encoding: str | None) -> RawTable:
    encoding = encoding or encoding_of(stream)
    try:
        text = peek(stream, _HEAD_BYTES).decode(encoding, errors="ignore")
        if not text.strip():
            raise NsadError("The file is empty.")
        heads = {separator: _head(text, separator) for separator in _SEPARATORS}
        separator = max(heads, key=lambda separator: _fit(heads[separator]))
        index = header_index(heads[separator])
        header = heads[separator][index]
        cells = _regular_cells(stream, encoding, separator, index, len(header))
        if cells is None:
            cells = cells_of(islice(_rows(stream, encoding, separator), index, None))
    except (UnicodeError, LookupError) as error:
        question = f"The file is damaged, or is not text in the encoding '{encoding}'."
        raise ChoiceNeeded(question, "encoding") from error
    unguarded = pa.table([_unguard(column) for column in cells.columns], cells.column_names)
    note = f"The file is {encoding} text, separated by {_SEPARATORS[separator]}."
    return grid_table(header, index, unguarded, [note])


def _head(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return list(islice(reader, HEAD_ROWS))


def _fit(head: list[Row]) -> tuple[int, bool, int, int]:
    """The right separator gives a header of known names, and rows that are as wide as it."""
    header = head[header_index(head)]
    as_wide = sum(len(row) == len(header) for row in head)
    return roles_named(list(header)), len(header) > 1, as_wide, len(header)


def _regular_cells(
    stream: IO[bytes], encoding: str, separator: str, skipped: int, width: int
) -> pa.Table | None:
    """Arrow's quick reading, if each line is one full row. It is too lenient about the rest."""
    names = [f"f{number}" for number in range(width)]
    limits.enforce(width, limits.MAX_COLUMNS, "columns")
    stream.seek(0)
    batches, count = [], 0
    try:
        for batch in pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(
                column_names=names, skip_rows=skipped, encoding=encoding, block_size=BLOCK_BYTES
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        ):
            count += batch.num_rows
            limits.enforce(count, limits.MAX_EVENTS + HEAD_ROWS, "rows")
            if any(_holds(column, b"\n", b"\r", b' "') for column in batch.columns):
                return None
            batches.append(batch)
    except pa.ArrowInvalid:
        return None
    return pa.Table.from_batches(batches)


def _holds(column: pa.Array, *needles: bytes) -> bool:
    text = column.buffers()[2].to_pybytes()
    return any(needle in text for needle in needles)


def _rows(stream: IO[bytes], encoding: str, separator: str) -> Iterator[Row]:
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding, newline="")
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    line = 0
    try:
        for row in reader:
            yield row
            line = reader.line_num
    except csv.Error as error:
        raise NsadError(
            f"Line {line + 1} has a stray quotation mark, or the file is cut off there ({error})."
        ) from error


def _unguard(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Undoes the two ways of keeping text from spreadsheets: `'=text` and `="007"`."""
    if not any(pc.any(pc.starts_with(column, mark)).as_py() for mark in ("'", '="')):
        return column
    return pc.replace_substring_regex(column, r"""(?s)^'('*[=+\-@].*)$|^="(.*)"$""", r"\1\2")
