"""An event log as XES, put together a column at a time."""

from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nsad.errors import NsadError
from nsad.log.eventlog import ACTIVITY, CASE, RESOURCE, TIMESTAMP, EventLog, Mask
from nsad.log.read.raw_table import numbered_apart
from nsad.log.read.xml_traces import CASE_KEY, NAME_KEY, RESOURCE_KEY, TIME_KEY
from nsad.log.write.events import exported_events, with_offsets_spelled
from nsad.log.write.text import TEXT, as_text, batches, joined, write_all

_KEYS = {CASE: CASE_KEY, ACTIVITY: NAME_KEY, TIMESTAMP: TIME_KEY, RESOURCE: RESOURCE_KEY}
_TAGS = {"b": "boolean", "i": "int", "u": "int", "f": "float", "M": "date"}  # by NumPy's kind
_EXTENSIONS = {
    "concept": "Concept",
    "time": "Time",
    "org": "Organizational",
    "lifecycle": "Lifecycle",
    "cost": "Cost",
    "identity": "Identity",
}
_SITE = "http://www.xes-standard.org/"
_HEADER = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    f'<log xes.version="1849-2016" xes.features="" xmlns="{_SITE}">\n'
) + "".join(
    f'\t<extension name="{name}" prefix="{prefix}" uri="{_SITE}{prefix}.xesext"/>\n'
    for prefix, name in _EXTENSIONS.items()
)

# XML cannot hold these at all. Unicode has a visible sign for each control character.
_SIGNS = {chr(code): chr(0x2400 + code) for code in range(32) if chr(code) not in "\t\n\r"}
_SIGNS |= dict.fromkeys("\ufffe\uffff", "\ufffd")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_ENTITIES |= {space: f"&#{ord(space)};" for space in "\t\n\r"}  # or they are read as spaces
_ESCAPES = _SIGNS | _ENTITIES


def write_xes(log: EventLog, file: IO[bytes]) -> None:
    """Columns named `case:…` that keep to one value a case become attributes of the trace."""
    _check_names(log)
    events = exported_events(log)
    begins = np.zeros(len(events) + 1, bool)
    begins[log.traces.offsets] = True
    keys = dict(zip(events, numbered_apart(_KEYS.get(n, n) for n in events), strict=True))
    of_trace = [n for n in events if keys[n].startswith("case:") and _is_steady(events[n], begins)]
    keys |= {name: keys[name].removeprefix("case:") for name in of_trace}
    tags = {name: _TAGS.get(events[name].infer_objects().dtype.kind, "string") for name in events}

    def elements(element: str, rows: pd.DataFrame, depth: int) -> pa.Array:
        """The opening tag and the attributes of each row."""
        lines = [_attributes(rows[name], tags[name], keys[name], depth + 1) for name in rows]
        return joined("\t" * depth + f"<{element}>\n", *lines, nulls="replace")

    file.write(_HEADER.encode())
    for rows in batches(events):
        batch = with_offsets_spelled(events.iloc[rows])
        first, last = begins[:-1][rows], begins[1:][rows]
        traces = elements("trace", batch.loc[first, of_trace], 1)
        parts = (
            traces.take(pa.array(first.cumsum() - 1, mask=~first)),
            elements("event", batch.drop(columns=of_trace), 2),
            pc.if_else(last, "\t\t</event>\n\t</trace>\n", "\t\t</event>\n").cast(TEXT),
        )
        write_all(joined(*parts, nulls="replace"), file)
    file.write(b"</log>\n")


def _attributes(column: pd.Series, tag: str, key: str, depth: int) -> pa.Array:
    values = as_text(column, _escaped)
    if tag == "date":
        values = pc.replace_substring(values, " ", "T")
    elif tag == "float":
        values = pc.replace_substring(values, "inf", "INF")
    opening = f'<{tag} key="{key.translate(str.maketrans(_ESCAPES))}" value="'
    return joined("\t" * depth + opening, values, '"/>\n')


def _escaped(text: pd.Series) -> pd.Series:
    special = _holding(text, _ESCAPES)
    return text.mask(special, text[special].str.translate(str.maketrans(_ESCAPES)))


def _holding(text: pd.Series, characters: dict[str, str]) -> pd.Series:
    return text.str.contains(f"[{''.join(characters)}]")


def _is_steady(column: pd.Series, begins: Mask) -> bool:
    """Whether the value changes only where a case begins."""
    return bool(begins[1:-1][np.diff(pd.factorize(column)[0]) != 0].all())


def _check_names(log: EventLog) -> None:
    """A sign in place of a character would make another case or activity of these."""
    for role in (CASE, ACTIVITY):
        names = pd.Series(log.events[role].cat.categories)
        for name in names[_holding(names, _SIGNS)]:
            code = next(ord(character) for character in name if character in _SIGNS)
            raise NsadError(
                f"The {role} {name[:80]!r} holds the character U+{code:04X}, which XES does not "
                "allow. Write CSV instead."
            )
