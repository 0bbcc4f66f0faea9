"""A folder of Parquet files as one table, which can be read a piece at a time."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from nsad.errors import NsadError
from nsad.log.read.options import quoted
from nsad.log.read.raw_table import tidy_frame

PIECE_ROWS, PIECE_CELLS = 1_000_000, 10_000_000  # a worker needs about 1 GB for so many
_HIVE_BLANK = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class RowGroup:
    file: Path
    number: int
    rows: range  # counted from 1 through all the files


@dataclass(frozen=True)
class Piece:
    root: Path
    schema: pa.Schema
    groups: tuple[RowGroup, ...]

    def read(self) -> pd.DataFrame:
        """As the frame of a `RawTable`. A column that a file lacks is blank there."""
        tables = [self.schema.empty_table(), *map(self._table_of, self.groups)]
        frame = tidy_frame(pa.concat_tables(tables))
        frame.index += self.groups[0].rows.start if self.groups else 0
        return frame

    def _table_of(self, group: RowGroup) -> pa.Table:
        size = len(group.rows)
        with _opened(group.file) as file:
            table = file.read_row_group(group.number, use_threads=False)
            table.validate(full=True)
            columns = {
                name: pa.repeat(None if value == _HIVE_BLANK else value, size)
                for name, value in _named_by_path(self.root, group.file).items()
            } | dict(zip(table.column_names, table.columns, strict=True))
            filled = [columns.get(name, pa.nulls(size)) for name in self.schema.names]
            return pa.table(filled, self.schema.names).cast(self.schema)


@dataclass(frozen=True)
class Folder:
    root: Path
    schema: pa.Schema
    groups: tuple[RowGroup, ...]
    notes: tuple[str, ...]

    @classmethod
    def at(cls, path: Path | str) -> "Folder":
        root = Path(path).expanduser().resolve()
        if not root.is_dir():
            raise NsadError(f"There is no folder '{path}'.")
        files, others = _files_in(root)
        if not files:
            raise NsadError(f"The folder '{path}' holds no Parquet file.")
        groups, row = list[RowGroup](), 1
        types = defaultdict[str, dict[pa.DataType, Path]](dict)
        for name in files:
            with _opened(name) as file:
                for field in file.schema_arrow:
                    types[field.name].setdefault(_decoded(field.type), name)
                for number in range(file.num_row_groups):
                    if size := file.metadata.row_group(number).num_rows:
                        groups.append(RowGroup(name, number, range(row, row := row + size)))
        if not groups:
            raise NsadError("The log has no events.")
        columns = {
            name: _common_type(name, seen)
            for name, seen in types.items()
            if not name.startswith(("__index_level_", "__null_dask_index__"))
        }
        for column in (column for file in files for column in _named_by_path(root, file)):
            columns.setdefault(column, pa.large_string())
        notes = [f"Parquet files: {len(files):,}. Rows: {row - 1:,}."]
        if others:
            notes.append(f"Files that are not Parquet are left out: {quoted(others)}.")
        return cls(root, pa.schema(columns), tuple(groups), tuple(notes))

    @property
    def rows(self) -> int:
        return self.groups[-1].rows.stop - 1

    @property
    def piece_rows(self) -> int:
        return min(PIECE_ROWS, PIECE_CELLS // len(self.schema))

    def pieces(self) -> list[Piece]:
        together = defaultdict(list)
        for group in self.groups:
            together[(group.rows.start - 1) // self.piece_rows].append(group)
        return [Piece(self.root, self.schema, tuple(groups)) for groups in together.values()]

    def no_rows(self) -> pd.DataFrame:
        return Piece(self.root, self.schema, ()).read()

    def place_of(self, row: int) -> str:
        """Where a user finds a row of the whole table."""
        file = next(group.file for group in self.groups if row in group.rows)
        first = next(group.rows.start for group in self.groups if group.file == file)
        return f"row {row - first + 1} of '{file.relative_to(self.root)}'"


def _files_in(root: Path) -> tuple[list[Path], list[str]]:
    """The Parquet files by name, `part.2` before `part.10`; and the names of all others."""
    files, others = [], []
    for path in sorted(_visible_files(root), key=_naturally):
        with _reading(path), path.open("rb") as stream:
            is_parquet = path.suffix.lower() == ".parquet" or stream.read(4) == b"PAR1"
        if is_parquet:
            files.append(path)
        else:
            others.append(str(path.relative_to(root)))
    return files, others


def _visible_files(folder: Path) -> Iterator[Path]:
    """Spark and Dask start the names of their bookkeeping with a dot or an underscore."""
    with _reading(folder):
        paths = [path for path in folder.iterdir() if not path.name.startswith((".", "_"))]
    for path in paths:
        yield from _visible_files(path) if path.is_dir() else [path]


def _naturally(path: Path) -> tuple[str, Path]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path)), path


def _named_by_path(root: Path, file: Path) -> dict[str, str]:
    """The columns that folders such as `year=2025` stand for."""
    names = (name.partition("=") for name in file.parent.relative_to(root).parts)
    return {unquote(column): unquote(value) for column, sign, value in names if sign}


def _decoded(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def _common_type(column: str, seen: dict[pa.DataType, Path]) -> pa.DataType:
    try:
        schemas = [pa.schema({column: kind}) for kind in seen]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException as error:
        if not any(pa.types.is_temporal(kind) for kind in seen):
            return pa.large_string()
        kinds = " and ".join(f"{kind} in '{file.name}'" for kind, file in seen.items())
        raise NsadError(f"'{column}' is {kinds}. Export the files in one way.") from error


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    with _reading(path), path.open("rb") as stream:
        yield pq.ParquetFile(stream)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        advice = "The folder must stay as it is, and every worker must see it under this path."
        raise NsadError(f"Cannot find '{path}'. {advice}") from error
    except (pa.ArrowException, OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or "it is incomplete or damaged"
        raise NsadError(f"Cannot read '{path}': {cause}.") from error
