"""The one reader behind the pages, the command line and Python.

`read_table` parses a file and `build_log` interprets it, so a new mapping needs no new parse.
"""

import re
from typing import IO

import pandas as pd
import pyarrow as pa

from nsad.errors import NsadError
from nsad.log import limits
from nsad.log.attributes import attribute_candidates
from nsad.log.eventlog import EventLog
from nsad.log.read.building import build_log
from nsad.log.read.column_names import SURE, plain
from nsad.log.read.delimited import read_delimited
from nsad.log.read.mxml import read_mxml
from nsad.log.read.options import GUESS, ReadOptions
from nsad.log.read.raw_table import RawTable
from nsad.log.read.source import ZIP, Source, Upload, opened, peek
from nsad.log.read.typed_tables import read_frame, read_parquet
from nsad.log.read.xes import read_xes

__all__ = ["SUFFIXES", "Upload", "attribute_candidates", "build_log", "read_log", "read_table"]

SUFFIXES = ("xes", "mxml", "xml", "csv", "tsv", "txt", "xlsx", "xlsm", "parquet", "gz", "zip")

_OBJECT_CENTRIC = (
    "This is an object-centric (OCEL) log: its events belong to several objects, not to one case. "
    "Flatten it on one object type, for instance with pm4py.ocel_flattening(ocel, 'order'), "
    "and load the result."
)
_OCEL_MARKS = r'ocel:|<object-types|<objects|<events>|scope="object"|"objectTypes"|"eventTypes"'
_FORMATS = "Logs can be XES, MXML, CSV, Excel (.xlsx) or Parquet."
_OTHER_FORMATS = {
    rb"\xd0\xcf\x11\xe0": "This is an old or password-protected workbook. Save it as plain .xlsx.",
    rb"SQLite format.*event_object": _OBJECT_CENTRIC,
    rb"SQLite format|%PDF": f"This is a database or a document. {_FORMATS}",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc|Rar!|\(\xb5/\xfd|.{257}ustar": (
        "Of archives, only zip and gzip can be read. Unpack this one first."
    ),
}
_MARKUP = r'<[?!]|<[\w:]+(\s+[\w:.]+=|>\s*<)|<log|\[?\s*\{\s*"'  # the start of XML, HTML or JSON


def read_log(source: Source | pd.DataFrame, options: ReadOptions = GUESS) -> EventLog:
    """The whole log, or an `NsadError` that says why not. `notes` on it is the load report."""
    log = build_log(read_table(source, options), options)
    pa.default_memory_pool().release_unused()  # a gigabyte, after ten million events
    return log


def read_table(source: Source | pd.DataFrame, options: ReadOptions = GUESS) -> RawTable:
    """The rows of a file, whose content decides its format. Only sheet and encoding count here."""
    if isinstance(source, pd.DataFrame):
        table = read_frame(source)
    else:
        with opened(source) as stream:
            table = _parse(stream, options)
    limits.enforce(len(table.frame), limits.MAX_EVENTS, "events")
    columns = table.frame.columns
    flattened = options.case in columns or any(plain(name) in SURE["case"] for name in columns)
    if not flattened and any(name.startswith(("ocel:", "ot:")) for name in columns):
        raise NsadError(_OBJECT_CENTRIC)
    return table


def _parse(stream: IO[bytes], options: ReadOptions) -> RawTable:
    head = peek(stream, 2**16)
    if head.startswith(b"PAR1"):
        return read_parquet(stream)
    if head.startswith(ZIP):
        from nsad.log.read.excel import read_excel  # openpyxl is slow to import

        return read_excel(stream, options.sheet)
    for signature, refusal in _OTHER_FORMATS.items():
        if re.match(signature, head, re.DOTALL):
            raise NsadError(refusal)
    text = head.decode("ascii", errors="ignore").replace("\0", "").lstrip()
    if not re.match(_MARKUP, text):
        return read_delimited(stream, options.encoding)
    if not re.search(r"<(\w+:)?trace\b", text) and re.search(_OCEL_MARKS, text):
        raise NsadError(_OBJECT_CENTRIC)
    if "<WorkflowLog" in text:
        return read_mxml(stream)
    if re.search(r"<(\w+:)?log\b", text):
        return read_xes(stream)
    raise NsadError(f"The file is incomplete, or is XML, HTML or JSON of another kind. {_FORMATS}")
