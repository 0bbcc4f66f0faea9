"""MXML, the XML format of ProM 5."""

from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa

from nsad.errors import NsadError
from nsad.log import limits
from nsad.log.read.raw_table import RawTable, tidy_frame
from nsad.log.read.xml_text import Attributes, parsed_blocks, strict_parser
from nsad.log.read.xml_traces import (
    NAME_KEY,
    RESOURCE_KEY,
    TIME_KEY,
    TRANSITION_KEY,
    table_of_traces,
)

_TRACE, _EVENT = "ProcessInstance", "AuditTrailEntry"
_KEYS = {
    "WorkflowModelElement": NAME_KEY,
    "EventType": TRANSITION_KEY,
    "Timestamp": TIME_KEY,
    "Originator": RESOURCE_KEY,
}


class _Records:
    """Finished attribute sets, moved into columns now and then to keep memory small."""

    def __init__(self) -> None:
        self.pending: list[Attributes] = []
        self.count = 0
        self._batches: list[pa.Table] = [pa.table({"\0": pa.nulls(0)})]
        self._keys: set[str] = set()

    def add(self, record: Attributes) -> None:
        self.pending.append(record)
        self.count += 1

    def flush(self) -> None:
        self._keys.update(*self.pending)
        limits.enforce(len(self._keys), limits.MAX_COLUMNS, "attributes")
        limits.enforce(self.count, limits.MAX_EVENTS, "events")
        if self.pending:
            # The first column keeps the count of rows when none has an attribute.
            records = pa.array(self.pending)
            columns = dict(zip(records.type.names, records.flatten(), strict=True))
            self._batches.append(pa.table({"\0": pa.nulls(len(records))} | columns))
            self.pending.clear()

    def frame(self) -> pd.DataFrame:
        self.flush()
        table = pa.concat_tables(self._batches, promote_options="default")
        return tidy_frame(table).iloc[:, 1:]


def read_mxml(stream: IO[bytes]) -> RawTable:
    traces, events = _Records(), _Records()
    places: list[tuple[int, int]] = []  # each event's trace and line
    owners: list[Attributes] = [{}]  # the log, the open trace, the open event
    opened: list[Attributes] = []  # the XML attributes of each open element
    text: list[str] = []

    def start(tag: str, xml: Attributes) -> None:
        opened.append(xml)
        text.clear()
        if tag in (_TRACE, _EVENT) and len(owners) != (1 if tag == _TRACE else 2):
            raise NsadError(f"The <{tag}> in line {parser.CurrentLineNumber} is out of place.")
        if tag == _TRACE:
            owners.append({NAME_KEY: xml.get("id", "")})
        elif tag == _EVENT:
            owners.append({})
            places.append((traces.count, parser.CurrentLineNumber))

    def end(tag: str) -> None:
        xml = opened.pop()
        if tag == _TRACE:
            traces.add(owners.pop())
        elif tag == _EVENT:
            events.add(owners.pop())
        elif tag in _KEYS:
            owners[-1][_KEYS[tag]] = xml.get("unknowntype") or "".join(text)
        elif tag == "Attribute":
            owners[-1].setdefault(xml.get("name", ""), "".join(text))

    with strict_parser() as parser:
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler = text.append
        for _ in parsed_blocks(stream, parser):
            traces.flush()
            events.flush()
    return table_of_traces(traces.frame(), events.frame(), *np.array(places, int).reshape(-1, 2).T)
