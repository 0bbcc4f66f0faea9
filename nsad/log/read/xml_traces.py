"""What XES and MXML share: strict, safe XML parsing, and traces that become rows."""

from typing import IO, NoReturn
from xml.parsers import expat

import numpy as np
import pandas as pd
import pyarrow as pa

from nsad.errors import NsadError
from nsad.log import limits
from nsad.log.read.options import quoted
from nsad.log.read.raw_table import RawTable, numbered_apart, tidy_frame
from nsad.log.read.source import blocks

CASE_KEY, NAME_KEY, TIME_KEY = "case:concept:name", "concept:name", "time:timestamp"
RESOURCE_KEY, TRANSITION_KEY = "org:resource", "lifecycle:transition"

Attributes = dict[str, str]


class Records:
    """Finished attribute sets, moved into columns now and then to keep memory small."""

    def __init__(self) -> None:
        self.pending: list[Attributes] = []
        self._batches: list[pa.Table] = []
        self._keys: set[str] = set()

    def flush(self) -> None:
        self._keys.update(*self.pending)
        limits.enforce(len(self._keys), limits.MAX_COLUMNS, "attributes")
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


class TraceCollector:
    """A format's handlers add each event and trace as it ends, and then take the table."""

    def __init__(self) -> None:
        self.parser = expat.ParserCreate()
        self.parser.EntityDeclHandler = _refuse_entities
        self.parser.NotStandaloneHandler = _refuse_entities
        self.events, self.traces = Records(), Records()
        self.lines: list[int] = []  # of each event
        self._ends: list[int] = []

    def end_trace(self, attributes: Attributes) -> None:
        self.traces.pending.append(attributes)
        self._ends.append(len(self.lines))

    def parse(self, stream: IO[bytes]) -> None:
        try:
            for block in blocks(stream):
                self.parser.Parse(block)
                limits.enforce(max(len(self.lines), len(self._ends)), limits.MAX_EVENTS, "events")
                self.events.flush()
                self.traces.flush()
            self.parser.Parse(b"", True)
        except NsadError:
            raise
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise NsadError(f"The file is incomplete or damaged: {error}.") from error

    def table(self) -> RawTable:
        if not self.lines:
            raise NsadError("The log has no events.")
        lengths = np.diff(self._ends, prepend=0)
        traces, events = self.traces.frame().add_prefix("case:"), self.events.frame()
        names = traces.get(CASE_KEY, pd.Series(None, traces.index, dtype=str))
        traces[CASE_KEY], notes = _distinct_names(names, lengths)
        per_event = traces.take(np.repeat(np.arange(len(traces)), lengths)).reset_index(drop=True)
        frame = pd.concat([per_event, events], axis=1)
        frame = frame.set_axis(numbered_apart(frame), axis=1).set_axis(np.array(self.lines))
        roles = {
            "case": CASE_KEY,
            "timestamp": TIME_KEY if TIME_KEY in frame else "",
            "sorting": "",
        }
        return RawTable(frame, tuple(notes), unit="the event in line", roles=roles)


def _distinct_names(names: pd.Series, lengths: np.ndarray) -> tuple[pd.Series, list[str]]:
    notes = []
    if unnamed := names.isna().sum():
        notes.append(f"Traces without a name ({unnamed:,}) are named by their place in the file.")
        names = names.fillna("trace " + pd.Series(names.index + 1).astype(str))
    if not lengths.all():
        notes.append(f"Traces without events are left out: {quoted(names[lengths == 0])}.")
    if not names.is_unique:
        shared = quoted(names[names.duplicated()].unique())
        notes.append(f"Traces that share a name stay apart, numbered (2), (3) and so on: {shared}.")
        names = pd.Series(numbered_apart(names))
    return names, notes


def _refuse_entities(*declaration: object) -> NoReturn:
    raise NsadError("The file declares XML entities or an outside DTD, which are never expanded.")
