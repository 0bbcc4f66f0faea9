"""MXML, the XML format of ProM 5."""

from typing import IO

from nsad.errors import NsadError
from nsad.log.read.raw_table import RawTable
from nsad.log.read.xml_traces import (
    NAME_KEY,
    RESOURCE_KEY,
    TIME_KEY,
    TRANSITION_KEY,
    Attributes,
    TraceCollector,
)

_TRACE, _EVENT = "ProcessInstance", "AuditTrailEntry"
_KEYS = {
    "WorkflowModelElement": NAME_KEY,
    "EventType": TRANSITION_KEY,
    "Timestamp": TIME_KEY,
    "Originator": RESOURCE_KEY,
}


def read_mxml(stream: IO[bytes]) -> RawTable:
    collector = TraceCollector()
    parser = collector.parser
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
            collector.lines.append(parser.CurrentLineNumber)

    def end(tag: str) -> None:
        xml = opened.pop()
        if tag == _TRACE:
            collector.end_trace(owners.pop())
        elif tag == _EVENT:
            collector.events.pending.append(owners.pop())
        elif tag in _KEYS:
            owners[-1][_KEYS[tag]] = xml.get("unknowntype") or "".join(text)
        elif tag == "Attribute":
            owners[-1].setdefault(xml.get("name", ""), "".join(text))

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = text.append
    collector.parse(stream)
    return collector.table()
