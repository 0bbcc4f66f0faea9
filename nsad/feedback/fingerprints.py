"""Numbers that change with a case, so that a verdict ends when what it judged has changed.

Verdicts are stored under them. No release may change them, and none may depend on other cases.
"""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nsad.log.eventlog import ACTIVITY, CASE, OFFSET, RESOURCE, TIMESTAMP, EventLog

Fingerprints = NDArray[np.int64]

# Project format 1 had one fingerprint for steps, times and resources together. It stands in for
# the columns of a verdict whose log had been removed before the project was migrated.
FORMAT_1 = ""

# These columns describe the export, so they differ each month while the case stays the same.
_OF_THE_EXPORT = re.compile(
    r"(?<![a-z])(index|row|sorting|variant|unnamed|nsad|export(ed)?|extract(ed)?)(?![a-z])"
    r"|^column \d+$",
    re.IGNORECASE,
)
_IDLE_ZEROS = r"^(-?\d+)(?:(\.\d*[1-9])0*|\.0*)$"


def judged_columns(log: EventLog) -> list[str]:
    names = (name for name in log.events if name not in (CASE, OFFSET))
    return [name for name in names if not _OF_THE_EXPORT.search(name)]


def can_fingerprint(log: EventLog, column: str) -> bool:
    return column == FORMAT_1 or log.column(column) is not None


def fingerprints(log: EventLog, column: str) -> Fingerprints:
    """For each case, a digest of its values in the column."""
    if column == FORMAT_1:
        return _format_1_fingerprints(log)
    values = _plain(log.events[log.column(column)])
    return _digest_cases(log, pd.DataFrame({"value": values, "position": _positions(log)}))


def pack_fingerprints(columns: list[Fingerprints]) -> list[bytes]:
    """For each case, its fingerprints in all the columns as one value to store."""
    return [row.tobytes() for row in np.column_stack(columns).astype("<i8")]


def unpack_fingerprints(cases: list[bytes]) -> Fingerprints:
    """A row for each case, and a column for each column."""
    return np.frombuffer(b"".join(cases), "<i8").reshape(len(cases), -1)


def _plain(values: pd.Series) -> NDArray[np.int64] | NDArray[np.uint64]:
    """The same for 6, 6.0 and '6.00', whichever type the rest of the file gave the column."""
    if values.dtype.kind in "mM":
        return values.array.as_unit("s").asi8
    codes, distinct = pd.factorize(values)
    texts = distinct.astype(str).str.replace(_IDLE_ZEROS, r"\1\2", regex=True)
    texts = texts.where(~texts.isin(["True", "False"]), texts.str.lower())
    return pd.util.hash_array(np.array([*texts, ""], dtype=object), categorize=False)[codes]


def _format_1_fingerprints(log: EventLog) -> Fingerprints:
    events = log.events.reindex(columns=[ACTIVITY, RESOURCE]).astype("category")
    events["position"] = _positions(log)
    if TIMESTAMP in log.events:
        events[TIMESTAMP] = _plain(log.events[TIMESTAMP])
    return _digest_cases(log, events)


def _positions(log: EventLog) -> NDArray[np.int64]:
    return np.arange(len(log.events)) - log.traces.offsets[log.traces.owners]


def _digest_cases(log: EventLog, events: pd.DataFrame) -> Fingerprints:
    hashes = pd.util.hash_pandas_object(events, index=False).to_numpy()
    return np.add.reduceat(hashes, log.traces.offsets[:-1]).view(np.int64)
