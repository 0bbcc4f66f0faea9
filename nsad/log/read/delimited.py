"""CSV, TSV and their kin. Every cell is read as text."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import IO, TextIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from nsad.errors import NsadError
from nsad.log import limits
from nsad.log.read.column_names import roles_named
from nsad.log.read.cut_row import is_cut
from nsad.log.read.header import (
    HEAD_ROWS,
    Row,
    batches_of,
    grid_of,
    grid_table,
    header_index,
    is_dated,
)
from nsad.log.read.options import ChoiceNeeded, ReadOptions
from nsad.log.read.raw_table import RawTable
from nsad.log.read.source import BLOCK_BYTES, decoded, encoding_of

TEXT_LAYOUT = ("separator", "header_row", "encoding")
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_HEAD_CHARACTERS = 100_000


csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_LENGTH))


def read_delimited(stream: IO[bytes], options: ReadOptions) -> RawTable:
    with decoded(stream, options.encoding or encoding_of(stream)) as text:
        return _read(text, options)


def _read(text: TextIO, options: ReadOptions) -> RawTable:
    start = text.read(_HEAD_CHARACTERS).lstrip("\ufeff") + _rest_of_line(text)
    if not start.strip():
        raise NsadError("The file is empty.")
    separator = options.separator_character or max(
        _SEPARATORS, key=lambda separator: _fit(_head(start, separator), options.header_row)
    )
    head = _head(start, separator, options.header_row)
    index = header_index(head, options.header_row)
    width = len(head[min(index, len(head) - 1)])
    limits.enforce(width, limits.MAX_COLUMNS, "columns")
    if not width:
        raise ChoiceNeeded(f"Row {index + 1} is empty. Which row names the columns?", "header_row")
    chunks = _Chunks(start, text)
    grid = grid_of(map(_unguarded, _batches(iter(chunks), separator, width)))
    between = _SEPARATORS.get(separator, repr(separator))
    note = f"The file is text, with columns separated by {between} (--encoding {text.encoding})."
    table = grid_table(grid, index, width, note, options.header_row)
    cut = not chunks.ends_a_line and is_cut(grid[index:])
    return replace(table, layout=TEXT_LAYOUT, cut_row=len(grid) if cut else None)


def _head(start: str, separator: str, header_row: int | None = None) -> list[Row]:
    lines = io.StringIO(start[:_HEAD_CHARACTERS])
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return list(islice(rows, max(HEAD_ROWS, min(header_row or 0, _HEAD_CHARACTERS))))


def _fit(head: list[Row], header_row: int | None) -> tuple[int, ...]:
    """The right separator sets dates apart, and gives rows as wide as a header of known names."""
    header, *body = [row for row in head[header_index(head, header_row) :] if row] or [[]]
    if len(header) < 2:
        return ()
    as_wide = sum(len(row) == len(header) for row in body)
    dated = sum(map(is_dated, body))
    return dated > len(body) / 2, as_wide > len(body) / 2, roles_named(header), as_wide, len(header)


@dataclass
class _Chunks:
    """The text in pieces of whole lines."""

    start: str
    rest: TextIO
    ends_a_line: bool = True

    def __iter__(self) -> Iterator[str]:
        chunk = self.start
        while chunk:
            self.ends_a_line = chunk.endswith("\n")
            yield chunk
            chunk = self.rest.read(BLOCK_BYTES) + _rest_of_line(self.rest)


def _rest_of_line(text: TextIO) -> str:
    rest = text.readline(limits.MAX_LINE_LENGTH + 1)
    limits.enforce(len(rest), limits.MAX_LINE_LENGTH, "characters in a line", "Is it a table?")
    return rest


def _batches(chunks: Iterator[str], separator: str, width: int) -> Iterator[pa.Table]:
    """Arrow is quick but lenient, so it gets only chunks in which each line is one full row."""
    lines_read = 0
    for chunk in chunks:
        batch = _one_row_a_line(chunk, separator, width)
        if batch is None:
            rows = _rows(chain([chunk], chunks), separator, lines_read)
            yield from batches_of(rows)
            return
        lines_read += batch.num_rows
        yield batch


def _one_row_a_line(chunk: str, separator: str, width: int) -> pa.Table | None:
    if f'{separator} "' in chunk or not separator.isascii():
        return None
    names = [str(number) for number in range(width)]
    lines = chunk.removesuffix("\n") + "\n\n"  # an open quote would swallow the empty line
    try:
        batch = pyarrow.csv.read_csv(
            pa.py_buffer(lines.encode()),
            pyarrow.csv.ReadOptions(column_names=names, block_size=2**26, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    return batch[:-1] if batch.num_rows == lines.count("\n") else None


def _rows(chunks: Iterable[str], separator: str, lines_before: int) -> Iterator[Row]:
    lines = chain.from_iterable(map(io.StringIO, chunks))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    whole_lines = 0
    try:
        for row in reader:
            yield row
            whole_lines = reader.line_num
    except csv.Error as error:
        raise NsadError(
            f"Line {lines_before + whole_lines + 1} has a stray quotation mark, "
            f"or the file is cut off there ({error})."
        ) from error


def _unguarded(batch: pa.Table) -> pa.Table:
    """Undoes the two ways of keeping text from spreadsheets: `'=text` and `="007"`."""
    guard = r"""(?s)^'(\s*'*[=+\-@].*)$|^="([^"]*)"$"""
    columns = [
        pc.replace_substring_regex(column, guard, r"\1\2")
        if pc.any(pc.or_(pc.starts_with(column, "'"), pc.starts_with(column, "="))).as_py()
        else column
        for column in batch.columns
    ]
    return pa.table(columns, batch.column_names)
