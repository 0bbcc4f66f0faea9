"""XES, the XML standard for event logs."""

import re
from dataclasses import replace
from typing import IO

import pandas as pd
import pyarrow as pa

from nsad.errors import NsadError
from nsad.log.table import RawTable
from nsad.log.xmllog import CASE_KEY, NAME_KEY, RESOURCE_KEY, Attributes, TraceCollector

_TYPES = {
    "int": (pa.int64(), "Int64"),
    "float": (pa.float64(), "float64"),
    "boolean": (pa.bool_(), "boolean"),
    "date": (pa.timestamp("us", "UTC"), "datetime64[us, UTC]"),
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
    for name in table.frame.columns.difference([CASE_KEY, NAME_KEY, RESOURCE_KEY]):
        tag = tags.get(name) or tags.get(name.removeprefix("case:"))
        table.frame[name] = _typed(table.frame[name], tag)
    first_keys = [keys[0] for keys in classifiers.values() if keys]
    activity = [{"activity": key} for key in (NAME_KEY, *first_keys) if key in table.frame]
    return replace(
        table, classifiers=classifiers, roles={**table.roles, **next(iter(activity), {})}
    )


def _typed(column: pd.Series, tag: str | None) -> pd.Series:
    """Numbers, booleans and dates as such, unless some value is not what its tag says."""
    if tag not in _TYPES:
        return column
    kind, dtype = _TYPES[tag]
    try:
        return pd.Series(
            pd.arrays.ArrowExtensionArray(pa.array(column).cast(kind)), column.index
        ).astype(dtype)
    except pa.ArrowInvalid:
        return column
