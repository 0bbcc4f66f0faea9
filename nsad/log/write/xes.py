"""An event log as XES, written by pm4py a few thousand cases at a time."""

import io
import re

import pandas as pd
import pyarrow as pa
from pm4py.objects.log.exporter.xes.variants.line_by_line import export_trace_line_by_line
from pm4py.objects.log.obj import Trace

from nsad.errors import NsadError
from nsad.log.eventlog import ACTIVITY, CASE, RESOURCE, TIMESTAMP, EventLog
from nsad.log.read.raw_table import numbered_apart
from nsad.log.read.xml_traces import CASE_KEY, NAME_KEY, RESOURCE_KEY, TIME_KEY

_KEYS = {CASE: CASE_KEY, ACTIVITY: NAME_KEY, TIMESTAMP: TIME_KEY, RESOURCE: RESOURCE_KEY}
_BATCH_CASES = 5_000
_HEADER = b"""<?xml version="1.0" encoding="UTF-8"?>
<log xes.version="1849-2016" xes.features="" xmlns="http://www.xes-standard.org/">
\t<extension name="Concept" prefix="concept" uri="http://www.xes-standard.org/concept.xesext"/>
\t<extension name="Time" prefix="time" uri="http://www.xes-standard.org/time.xesext"/>
\t<extension name="Organizational" prefix="org" uri="http://www.xes-standard.org/org.xesext"/>
"""


def xes_bytes(log: EventLog) -> bytes:
    """Columns named `case:…` that keep to one value a case become attributes of the trace."""
    events = log.events.set_axis(numbered_apart(_KEYS.get(n, n) for n in log.events), axis=1)
    offsets = log.traces.offsets
    of_trace = [
        name
        for name in events
        if name.startswith("case:")
        and events[name].groupby(log.traces.owners).nunique(dropna=False).max() == 1
    ]
    traces = events[of_trace].iloc[offsets[:-1]].rename(columns=lambda n: n.removeprefix("case:"))
    events = events.drop(columns=of_trace)
    buffer = io.BytesIO()
    buffer.write(_HEADER)
    for first in range(0, len(log), _BATCH_CASES):
        bounds = offsets[first : first + _BATCH_CASES + 1]
        rows = _records(events.iloc[bounds[0] : bounds[-1]])
        cases = _records(traces.iloc[first : first + _BATCH_CASES])
        places = bounds - bounds[0]
        for attributes, start, stop in zip(cases, places[:-1], places[1:], strict=True):
            trace = Trace(rows[start:stop], attributes=attributes)
            export_trace_line_by_line(trace, buffer, "utf-8")
    buffer.write(b"</log>\n")
    return _checked(buffer.getvalue())


def _records(frame: pd.DataFrame) -> list[dict[str, object]]:
    texts = frame.astype(dict.fromkeys(frame.select_dtypes("category"), str))
    return pa.Table.from_pandas(texts, preserve_index=False).to_pylist()


def _checked(xml: bytes) -> bytes:
    if found := re.search(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", xml):
        raise NsadError(
            f"The log holds the control character U+{ord(found[0]):04X}, which XES does not allow. "
            "Write CSV or Parquet instead."
        )
    return xml
