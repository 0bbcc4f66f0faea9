"""CSV, TSV and their kin. Every cell is read as text."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO, TextIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from nsad.errors import NsadError
from nsad.log import limits
from nsad.log.read.column_names import roles_named
from nsad.log.read.header import HEAD_ROWS, Row, batches_of, grid_table, header_index
from nsad.log.read.options import ChoiceNeeded
from nsad.log.read.raw_table import RawTable
from nsad.log.read.source import BLOCK_BYTES, encoding_of

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_HEAD_CHARACTERS = 100_000


def read_delimited(stream: IO[bytes], encoding: str | None) -> RawTable:
    encoding = encoding or encoding_of(stream)
    stream.seek(0)
    try:
        with io.TextIOWrapper(stream, encoding) as text:
            return _read(text)
    except (UnicodeError, LookupError) as error:
        question = f"The file is damaged, or is not text in the encoding '{encoding}'."
        raise ChoiceNeeded(question, "encoding") from error


def _read(text: TextIO) -> RawTable:
    start = text.read(_HEAD_CHARACTERS).lstrip("\ufeff") + _rest_of_line(text)
    if not start.strip():
        raise NsadError("The file is empty.")
    heads = {separator: _head(start, separator) for separator in _SEPARATORS}
    separator = max(heads, key=lambda separator: _fit(heads[separator]))
    index = header_index(heads[separator])
    width = len(heads[separator][index])
    limits.enforce(width, limits.MAX_COLUMNS, "columns")
    batches = _batches(chain([start], _chunks(text)), separator, width)
    note = f"The file is {text.encoding} text, separated by {_SEPARATORS[separator]}."
    return grid_table(map(_unguarded, batches), index, width, note)


def _head(start: str, separator: str) -> list[Row]:
    lines = io.StringIO(start[:_HEAD_CHARACTERS])
    return list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), HEAD_ROWS))


def _fit(head: list[Row]) -> tuple[int, bool, int, int]:
    """The right separator gives a header of known names, and rows that are as wide as it."""
    header = head[header_index(head)]
    as_wide = sum(len(row) == len(header) for row in head)
    return roles_named(header), len(header) > 1, as_wide, len(header)


def _chunks(text: TextIO) -> Iterator[str]:
    while chunk := text.read(BLOCK_BYTES):
        yield chunk + _rest_of_line(text)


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
    if f'{separator} "' in chunk:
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
