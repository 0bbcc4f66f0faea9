"""The history as one log, for the pages that show a log."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd

from nsad.analysis.periods import begun
from nsad.log.eventlog import EventLog
from nsad.workspace.caching import per_project
from nsad.workspace.history.case_store import CaseStore
from nsad.workspace.history.state import HistoryState, fold
from nsad.workspace.records import LogEntry, export_entries

HISTORY = "history"
_MOST_EXPORTS = 2**20


@dataclass(frozen=True)
class HistoryEntry(LogEntry):
    """Its id is negative, and changes with its content, so that no result outlives that."""

    since: datetime | None = None  # leaves out the cases that began earlier

    @classmethod
    def of(cls, exports: list[LogEntry], period: LogEntry | None = None) -> "HistoryEntry":
        """With a `period` that was learnt from, only from its start on."""
        last, name, since = exports[-1], "The whole history", None
        # Ids only grow, so the last one and their number tell which exports there are.
        id = last.id * _MOST_EXPORTS + len(exports)
        if period and (times := begun(period.log)) is not None:
            since, id = times.min(), id + period.id * _MOST_EXPORTS**2
            name = f"The history since {since.day} {since:%B %Y}"
        return cls(-id, name, last.time, last.options, last.log_blob, None, HISTORY, since=since)

    @property
    def log(self) -> EventLog:
        return _log(self)


@per_project(2)
def _log(entry: HistoryEntry) -> EventLog:
    database = entry.log_blob.database
    with database.transaction() as connection:
        exports = export_entries(database, connection)
        if HistoryState.read(connection).exports == [export.id for export in exports]:
            log = CaseStore(connection).whole()
        else:
            log = fold(exports, connection)[0]
    times = begun(log)
    if entry.since is None or times is None:
        return log
    return log.take(np.flatnonzero(times >= pd.Timestamp(entry.since)))
