"""Object-centric logs in OCEL 2.0, which pm4py flattens on one type of object."""

import shutil
import warnings
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from nsad.errors import NsadError
from nsad.log.read.options import ChoiceNeeded
from nsad.log.read.raw_table import RawTable
from nsad.log.read.typed_tables import read_frame
from nsad.log.read.xml_text import parsed_blocks, strict_parser

_QUESTION = (
    "This is an object-centric (OCEL) log: an event may belong to several objects. "
    "Which type of object makes a case?"
)


def read_ocel(stream: IO[bytes], form: str, object_type: str | None) -> RawTable:
    """`form` is json, xml or sqlite."""
    import pm4py  # slow to import

    ocel = _parsed(stream, form)
    types = tuple(sorted(pm4py.ocel_get_object_types(ocel)))
    if object_type not in types:
        if not types:
            raise NsadError("This object-centric (OCEL) log has no objects.")
        raise ChoiceNeeded(_QUESTION, "object_type", types)
    flat = pm4py.ocel_flattening(ocel, object_type)
    table = read_frame(flat.drop(columns="case:ocel:type", errors="ignore"))
    note = f"Each '{object_type}' is a case. An event of several is in each of their cases."
    if others := len(ocel.events) - flat[ocel.event_id_column].nunique():
        note += f" Events of none ({others:,}) are left out."
    return replace(table, notes=(note,), object_types=types)


def _parsed(stream: IO[bytes], form: str) -> Any:
    import pm4py

    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder, f"log.{form}")  # pm4py reads only paths
        with path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        if form == "xml":
            with strict_parser() as parser:
                for _ in parsed_blocks(stream, parser):
                    pass
        try:
            return pm4py.read_ocel2(str(path))
        except Exception as error:  # whatever a missing part causes
            raise NsadError(
                "This object-centric log is incomplete or damaged, or is not in OCEL 2.0."
            ) from error
