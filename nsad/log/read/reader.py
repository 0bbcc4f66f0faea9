"""The one reader behind the pages, the command line and Python.

`read_table` parses a file and `build_log` interprets it, so a new mapping needs no new parse.
"""

import re
from dataclasses import replace
from os import PathLike
from typing import IO

import pandas as pd
import pyarrow as pa

from nsad.errors import NsadError
from nsad.log import limits
from nsad.log.eventlog import EventLog
from nsad.log.read.building import build_log
from nsad.log.read.column_names import SURE, plain
from nsad.log.read.delimited import read_delimited
from nsad.log.read.excel import read_workbook
from nsad.log.read.mxml import read_mxml
from nsad.log.read.ocel import read_ocel
from nsad.log.read.options import GUESS, ReadOptions
from nsad.log.read.raw_table import RawTable
from nsad.log.read.source import ZIP, Source, Upload, opened, peek
from nsad.log.read.typed_tables import as_frame, read_frame, read_parquet
from nsad.log.read.xes import read_xes

PARSING = ("sheet", "encoding", "separator", "header_row", "object_type")

_OLD_OCEL = (
    "This is an object-centric log in OCEL 1.0: its events belong to several objects, not to one "
    "case. Export it as OCEL 2.0, or flatten it on one type of object."
)
_OCEL_MARKS = r'<object-types|<event-types|"objectTypes"|"eventTypes"|"relationships"'
_OLD_OCEL_MARKS = r'ocel:|<objects|<events>|scope="object"'
_FORMATS = "Logs can be XES, MXML, CSV, Excel, OpenDocument, Parquet or OCEL 2.0."
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_OTHER_FORMATS = {
    rb"SQLite format|%PDF": f"This is a database or a document. {_FORMATS}",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc|Rar!|\(\xb5/\xfd|.{257}ustar": (
        "Of archives, only zip and gzip can be read. Unpack this one first."
    ),
}
_MARKUP = r'<[?!]|<[\w:]+(\s+[\w:.]+=|>\s*<)|<log|\[?\s*\{\s*"'  # the start of XML, HTML or JSON


def read_log(
    source: Source | pd.DataFrame, options: ReadOptions = GUESS, like: ReadOptions = GUESS
) -> EventLog:
    """The whole log, or an `NsadError` that says why not. `notes` on it is the load report.

    `like` takes the `options` of an earlier log, which then settle what `options` leave open.
    """
    log = build_log(read_table(source, options, like), options, like)
    pa.default_memory_pool().release_unused()  # a gigabyte, after ten million events
    return log


def read_table(
    source: Source | pd.DataFrame, options: ReadOptions = GUESS, like: ReadOptions = GUESS
) -> RawTable:
    """The rows of a file, whose content decides its format. Only `PARSING` options count here."""
    options = replace(options, object_type=options.object_type or like.object_type)
    if isinstance(source, str | PathLike | Upload):
        with opened(source) as stream:
            table = _parse(stream, options)
    else:
        table = read_frame(as_frame(source))
    pa.default_memory_pool().release_unused()
    limits.enforce(len(table.frame), limits.MAX_EVENTS, "events")
    columns = table.frame.columns
    flattened = options.case in columns or any(plain(name) in SURE["case"] for name in columns)
    if not flattened and any(name.startswith(("ocel:", "ot:")) for name in columns):
        raise NsadError(_OLD_OCEL)
    return table


def _parse(stream: IO[bytes], options: ReadOptions) -> RawTable:
    head = peek(stream, 2**16)
    if head.startswith(b"PAR1"):
        return read_parquet(stream)
    if head.startswith((ZIP, _OLD_EXCEL)):
        return read_workbook(stream, options)
    if re.match(rb"SQLite format.*event_(object|map_type)", head, re.DOTALL):
        return read_ocel(stream, "sqlite", options.object_type)
    for signature, refusal in _OTHER_FORMATS.items():
        if re.match(signature, head, re.DOTALL):
            raise NsadError(refusal)
    text = head.decode("ascii", errors="ignore").replace("\0", "").lstrip()
    if not re.match(_MARKUP, text):
        return read_delimited(stream, options)
    if not re.search(r"<(\w+:)?trace\b", text):
        if re.search(_OCEL_MARKS, text):
            return read_ocel(stream, "xml" if text[0] == "<" else "json", options.object_type)
        if re.search(_OLD_OCEL_MARKS, text):
            raise NsadError(_OLD_OCEL)
    if "<WorkflowLog" in text:
        return read_mxml(stream)
    if re.search(r"<(\w+:)?log\b", text):
        return read_xes(stream)
    raise NsadError(f"The file is incomplete, or is XML, HTML or JSON of another kind. {_FORMATS}")
