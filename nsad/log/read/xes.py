"""XES, the XML standard for event logs."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import chain
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nsad.errors import NsadError
from nsad.log import limits
from nsad.log.eventlog import Integers, Mask
from nsad.log.read.raw_table import RawTable
from nsad.log.read.sparse_columns import SparseColumns
from nsad.log.read.xml_text import Tags, start_tags
from nsad.log.read.xml_traces import NAME_KEY, TIME_KEY, table_of_traces

_TYPES = {
    "int": pa.int64(),
    "float": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.timestamp("us", "UTC"),
}
_OTHER, _VALUE, _TRACE, _EVENT, _TRACE_DEFAULTS, _EVENT_DEFAULTS, _CLASSIFIER = range(7)
_ROLES = {"trace": _TRACE, "event": _EVENT, "global": _EVENT_DEFAULTS, "classifier": _CLASSIFIER}
# What ProM and Disco write where there is no default.
_NO_DEFAULT = r"(?i)unknown|default|_*invalid_*|string|name|resource|transition|[0.]*|1970-01-01.*"


def read_xes(stream: IO[bytes]) -> RawTable:
    log = _Log()
    for tags in start_tags(stream):
        log.add(tags)
    return log.table()


class _Log:
    """The parts of a log that have been read so far. Nested attributes are passed over."""

    def __init__(self) -> None:
        self.columns = {_TRACE: SparseColumns(), _EVENT: SparseColumns()}
        self.counts = {_TRACE: 0, _EVENT: 0}
        self.defaults: dict[int, dict[str, str]] = {_TRACE_DEFAULTS: {}, _EVENT_DEFAULTS: {}}
        self.types: dict[str, str] = {}
        self.classifiers: dict[str, str] = {}
        self.owners: list[Integers] = []  # each event's trace
        self.lines: list[Integers] = []
        self.open = {1: _OTHER, 2: _OTHER}  # the latest element at these depths

    def add(self, tags: Tags) -> None:
        roles, depths = _roles(tags)[tags.codes], tags.depths
        outer, inner = (self._enclosing(roles, depths, depth) for depth in self.open)
        events, values = roles == _EVENT, roles == _VALUE
        astray = ((roles == _TRACE) & (depths != 1)) | events & ((depths != 2) | (outer != _TRACE))
        if astray.any():
            name, line = tags.names[tags.codes[astray][0]], tags.lines[astray][0]
            raise NsadError(f"The <{name}> in line {line} is out of place.")
        rows = {role: count + np.cumsum(roles == role) - 1 for role, count in self.counts.items()}
        self.counts = {role: count + (roles == role).sum() for role, count in self.counts.items()}
        limits.enforce(max(self.counts.values()), limits.MAX_EVENTS, "events")
        self.owners.append(rows[_TRACE][events].astype(np.int32))
        self.lines.append(tags.lines[events])
        owned = {
            _TRACE: values & (depths == 2) & (outer == _TRACE),
            _EVENT: values & (depths == 3) & (inner == _EVENT),
        }
        self._add_values(tags, rows, owned)
        for role, defaults in self.defaults.items():
            for code in tags.codes[values & (depths == 2) & (outer == role)]:
                key, value = tags.attributes[code].get("key", ""), tags.attributes[code]["value"]
                if key not in (NAME_KEY, TIME_KEY) and not re.fullmatch(_NO_DEFAULT, value):
                    defaults[key] = value
        for xml in map(tags.attributes.__getitem__, tags.codes[roles == _CLASSIFIER]):
            self.classifiers[xml.get("name", "")] = xml.get("keys", "")

    def _enclosing(self, roles: Integers, depths: Integers, depth: int) -> Integers:
        """For each tag, the role of the latest element at `depth`."""
        here = depths == depth
        seen = np.append(self.open[depth], roles[here])
        self.open[depth] = seen[-1]
        return seen[here.cumsum()]

    def _add_values(self, tags: Tags, rows: dict[int, Integers], owned: dict[int, Mask]) -> None:
        keys = pd.Categorical([xml.get("key", "").strip() for xml in tags.attributes])
        values = pa.array([xml.get("value") for xml in tags.attributes], pa.large_string())
        floats = pc.equal(pa.array(tags.names, pa.string()), "float")
        absent = pc.and_(floats, pc.equal(pc.ascii_lower(values), "nan"))  # as older pm4py wrote it
        present = ~absent.fill_null(True).to_numpy(zero_copy_only=False)[tags.codes]
        for role, prefix in ((_TRACE, "case:"), (_EVENT, "")):
            wanted = owned[role] & present
            pairs = tags.codes[wanted]
            self.columns[role].add(rows[role][wanted], pairs, keys, values)
            for pair in pairs[~pd.Index(keys.codes[pairs]).duplicated(keep="last")]:
                self.types[prefix + keys[pair]] = tags.names[pair]

    def table(self) -> RawTable:
        traces, events = (
            self.columns[role].frame(self.counts[role], self.defaults[defaults])
            for role, defaults in ((_TRACE, _TRACE_DEFAULTS), (_EVENT, _EVENT_DEFAULTS))
        )
        owners, lines = np.concatenate(self.owners), np.concatenate(self.lines)
        table = table_of_traces(traces, events, owners, lines)
        classifiers = {name: _keys(keys, events.columns) for name, keys in self.classifiers.items()}
        roles = dict(table.roles)
        for key in (NAME_KEY, *chain(*classifiers.values())):
            if key in table.frame:
                roles.setdefault("activity", key)
        types = {name: _TYPES[tag] for name, tag in self.types.items() if tag in _TYPES}
        return replace(table, classifiers=classifiers, roles=roles, types=types)


def _roles(tags: Tags) -> Integers:
    roles = [
        _VALUE if "value" in xml else _role(name.rpartition(":")[2], xml.get("scope"))
        for name, xml in zip(tags.names, tags.attributes, strict=True)
    ]
    return np.array(roles, np.int8)


def _role(name: str, scope: str | None) -> int:
    if scope == "trace" and name in ("global", "classifier"):
        return _TRACE_DEFAULTS if name == "global" else _OTHER
    return _ROLES.get(name, _OTHER)


def _keys(listing: str, known: Collection[str]) -> tuple[str, ...]:
    """A key with a space should stand in quotes, but often stands bare."""
    spaced = sorted((key for key in known if " " in key), key=len, reverse=True)
    pattern = "|".join(["'[^']+'", *(re.escape(key) + r"(?!\S)" for key in spaced), r"\S+"])
    return tuple(key.strip("'") for key in re.findall(pattern, listing))
