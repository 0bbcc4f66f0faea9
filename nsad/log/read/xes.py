"""XES, the XML standard for event logs."""

import re
from dataclasses import replace
from itertools import chain
from typing import IO

import pandas as pd
import pyarrow as pa
from pandas.api.extensions import ExtensionArray

from nsad.errors import NsadError
from nsad.log.read.raw_table import RawTable, tidy_frame
from nsad.log.read.xml_traces import (
    CASE_KEY,
    NAME_KEY,
    RESOURCE_KEY,
    TIME_KEY,
    Attributes,
    TraceCollector,
)

_TYPES = {
    "int": pa.int64(),
    "float": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.timestamp("us", "UTC"),
}


def read_xes(stream: IO[bytes]) -> RawTable:
    collector = TraceCollector()
    parser, events, lines = collector.parser, collector.events.pending, collector.lines
    classifiers: dict[str, tuple[str, ...]] = {}
    tags: dict[str, str] = {}
    # For each open element, where its children's values go. Nested attributes go nowhere.
    owners: list[Attributes | None] = [None]

    # These two run millions of times, hence closures and the commonest case first.
    def start(tag: str, xml: Attributes) -> None:
        if "value" in xml:
            owner = owners[-1]
            if owner is not None:
                key = xml.get("key", "")
                owner[key] = xml["value"]
                tags[key] = tag
            owners.append(None)
        elif tag.endswith(("event", "trace")):
            is_event = tag.endswith("event")
            if len(owners) != (3 if is_event else 2) or (is_event and owners[-1] is None):
                raise NsadError(f"The <{tag}> in line {parser.CurrentLineNumber} is out of place.")
            if is_event:
                lines.append(parser.CurrentLineNumber)
            owners.append({})
        else:
            if tag.endswith("classifier") and xml.get("scope") != "trace":
                keys = re.findall(r"'([^']+)'|(\S+)", xml.get("keys", ""))
                classifiers[xml.get("name", "")] = tuple(a or b for a, b in keys)
            owners.append(None)

    def end(tag: str) -> None:
        owner = owners.pop()
        if owner is None:
            return
        if len(owners) == 3:
            events.append(owner)
        else:
            collector.end_trace(owner)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    collector.parse(stream)
    table = collector.table()
    for name in table.frame.columns.difference([CASE_KEY, NAME_KEY, RESOURCE_KEY, TIME_KEY]):
        tag = tags.get(name) or tags.get(name.removeprefix("case:"))
        if tag in _TYPES:
            table.frame[name] = _typed(table.frame[name], _TYPES[tag])
    roles = dict(table.roles)
    for key in (NAME_KEY, *chain(*classifiers.values())):
        if key in table.frame:
            roles.setdefault("activity", key)
    return replace(table, classifiers=classifiers, roles=roles)


def _typed(column: pd.Series, kind: pa.DataType) -> ExtensionArray:
    """The column as its tag says, unless some value is not."""
    try:
        return tidy_frame(pa.table({"values": pa.array(column).cast(kind)}))["values"].array
    except pa.ArrowInvalid:
        return column.array
