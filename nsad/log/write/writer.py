"""Logs and tables as files, in the format that a name's ending asks for."""

import codecs
import gzip
import io
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO, cast

import pandas as pd

from nsad.errors import NsadError
from nsad.log.eventlog import EventLog
from nsad.log.write.atomic import replacing
from nsad.log.write.delimited import write_csv
from nsad.log.write.events import exported_events, with_offsets_spelled
from nsad.log.write.excel import write_excel
from nsad.log.write.parquet import write_parquet
from nsad.log.write.xes import write_xes

_TABLE_WRITERS = {".csv": write_csv, ".xlsx": write_excel, ".parquet": write_parquet}
TABLE_SUFFIXES = tuple(_TABLE_WRITERS)
LOG_SUFFIXES = (*TABLE_SUFFIXES, ".xes")


def write_bytes(data: bytes, path: Path | str) -> None:
    with replacing(path) as file:
        file.write(data)


def write_log(log: EventLog, path: Path | str) -> None:
    with replacing(path) as file:
        _write_log(log, _suffix(path), file)


def write_table(frame: pd.DataFrame, path: Path | str) -> None:
    write_batches([frame], path)


def write_batches(frames: Iterable[pd.DataFrame], path: Path | str) -> None:
    """One table, of which only a batch at a time is in memory.

    There must be a first frame, even if it has no rows: it sets the columns and their types.
    """
    with replacing(path) as file:
        _write_table(frames, _suffix(path), file)


def log_bytes(log: EventLog, suffix: str) -> bytes:
    """`suffix` is one of `LOG_SUFFIXES`, with or without `.gz` after it."""
    _write_log(log, suffix, buffer := io.BytesIO())
    return buffer.getvalue()


def table_bytes(frame: pd.DataFrame, suffix: str) -> bytes:
    """`suffix` is one of `TABLE_SUFFIXES`, with or without `.gz` after it."""
    _write_table([frame], suffix, buffer := io.BytesIO())
    return buffer.getvalue()


def spreadsheet_csv(frame: pd.DataFrame) -> bytes:
    """For downloads. Without the byte order mark, Excel garbles accents on a double click.

    Commands write none: Python's `csv`, among others, makes it part of the first column's name.
    """
    return codecs.BOM_UTF8 + table_bytes(frame, ".csv")


def _write_log(log: EventLog, suffix: str, file: IO[bytes]) -> None:
    kind = _kind(suffix, LOG_SUFFIXES)
    if kind == ".xes":
        with _packing(file, suffix) as packed:
            write_xes(log, packed)
    elif kind == ".parquet":
        _write_table([exported_events(log)], suffix, file)
    else:
        _write_table([with_offsets_spelled(exported_events(log))], suffix, file)


def _write_table(frames: Iterable[pd.DataFrame], suffix: str, file: IO[bytes]) -> None:
    write = _TABLE_WRITERS[_kind(suffix, TABLE_SUFFIXES)]
    with _packing(file, suffix) as packed:
        write(frames, packed)


def _suffix(path: Path | str) -> str:
    suffixes = Path(str(path).lower()).suffixes
    return "".join(suffixes[-2:] if suffixes[-1:] == [".gz"] else suffixes[-1:])


def _kind(suffix: str, known: tuple[str, ...]) -> str:
    kind = "." + suffix.lower().removesuffix(".gz").lstrip(".")
    if kind not in known:
        raise NsadError(f"Cannot write a '{suffix}' file. End the name in {', '.join(known)}.")
    return kind


def _packing(file: IO[bytes], suffix: str) -> AbstractContextManager[IO[bytes]]:
    if not suffix.endswith(".gz"):
        return nullcontext(file)
    return cast(IO[bytes], gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0))
