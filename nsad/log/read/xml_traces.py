"""What XES and MXML share: traces that become rows."""

import numpy as np
import pandas as pd

from nsad.errors import NsadError
from nsad.log.eventlog import Integers
from nsad.log.read.options import quoted
from nsad.log.read.raw_table import RawTable, numbered_apart

CASE_KEY, NAME_KEY, TIME_KEY = "case:concept:name", "concept:name", "time:timestamp"
RESOURCE_KEY, TRANSITION_KEY = "org:resource", "lifecycle:transition"


def table_of_traces(
    traces: pd.DataFrame, events: pd.DataFrame, owners: Integers, lines: Integers
) -> RawTable:
    """`owners` and `lines` give each event's row in `traces` and its line in the file."""
    if not len(lines):
        raise NsadError("The log has no events.")
    traces = traces.add_prefix("case:")
    names = traces.get(CASE_KEY, pd.Series(None, traces.index, dtype=str)).astype(str)
    traces[CASE_KEY], notes = _distinct_names(names, np.bincount(owners, minlength=len(traces)))
    traces = traces.astype("category")  # or a trace's text is copied for each of its events
    frame = pd.concat([traces.take(owners).reset_index(drop=True), events], axis=1)
    frame = frame.set_axis(numbered_apart(frame), axis=1).set_axis(lines)
    roles = {"case": CASE_KEY, "timestamp": TIME_KEY if TIME_KEY in frame else "", "sorting": ""}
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
