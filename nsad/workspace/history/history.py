"""A project's one growing history: adding an export, taking one back, and what stands open."""

import hashlib
from dataclasses import dataclass, replace

import pandas as pd

from nsad.analysis.shifts import Shift
from nsad.errors import NsadError
from nsad.log.eventlog import EventLog
from nsad.log.gaps import Gap, gaps_between
from nsad.log.read.options import ReadOptions
from nsad.log.window import Window
from nsad.progress import OnProgress, ignore_progress
from nsad.storage.log_file import dump_log
from nsad.workspace.caching import per_project
from nsad.workspace.database import Database
from nsad.workspace.history import reporting
from nsad.workspace.history.case_store import CaseStore
from nsad.workspace.history.finding_store import FindingStore
from nsad.workspace.history.revision import by_status, verdict_revision
from nsad.workspace.history.scorer import HistoryScorer, is_awaited
from nsad.workspace.history.state import HistoryState, Receipt
from nsad.workspace.history.updates import Arrival, Deliver, Update, revise
from nsad.workspace.project import Project
from nsad.workspace.records import LogEntry, export_entries


@dataclass(frozen=True)
class History:
    """Each change happens whole or not at all, and may run beside the app."""

    project: Project

    def exports(self) -> list[LogEntry]:
        return export_entries(self.project.database)

    @property
    def reading(self) -> ReadOptions:
        """How the last export was read, and so the next one should be."""
        return self.exports()[-1].options

    def add(
        self,
        name: str,
        export: EventLog,
        *,
        insist: bool = False,
        deliver: Deliver | None = None,
        on_progress: OnProgress = ignore_progress,
    ) -> Update:
        """`deliver` gets the findings that it never had before. If it fails, nothing changes."""
        data = dump_log(export)
        digest = hashlib.sha256(data).hexdigest()
        for entry in self.exports():
            if entry.log_blob.digest == digest and not Receipt.from_json(entry.receipt).left_out:
                return replace(self.refresh(on_progress, deliver), repeats=entry)
        return revise(self.project, on_progress, deliver, Arrival(name, export, data, insist))

    def refresh(
        self, on_progress: OnProgress = ignore_progress, deliver: Deliver | None = None
    ) -> Update:
        """Brings the findings up to date with the model, the decisions and the verdicts."""
        return revise(self.project, on_progress, deliver)

    def take_back(self, export: LogEntry, on_progress: OnProgress = ignore_progress) -> Update:
        """The history is made again from the other exports."""
        if export.id == self.exports()[0].id:
            raise NsadError("The project's first log cannot be taken back.")
        return revise(self.project, on_progress, without=export.id)

    def outdated_by(self) -> str | None:
        """None while `refresh` would change nothing; else a key that names what it would do."""
        exports, scorer = [entry.id for entry in self.exports()], HistoryScorer.of(self.project)
        with self.project.database.transaction() as connection:
            state, verdicts = HistoryState.read(connection), verdict_revision(connection)
        wanted = exports, scorer.basis, scorer.allowed, verdicts
        if (state.exports, state.basis, state.allowed, state.verdicts) == wanted:
            return None
        return f"{state.revision} {wanted}"

    def findings(self) -> pd.DataFrame:
        """All that it ever had, as of the last change. See `nsad.analysis.follow_up`."""
        return _findings(self.project.database, self._revision())

    def findings_of(self, export: LogEntry) -> dict[str, pd.DataFrame]:
        return by_status(self.findings(), export.id)

    def shifts(self) -> list[Shift]:
        """The changes of the process that nobody has yet allowed or learnt."""
        return _shifts(self.project.database, self._revision())

    def gaps(self) -> list[Gap]:
        """Those for which findings wait."""
        with self.project.database.transaction() as connection:
            window = Window.from_json(HistoryState.read(connection).window)
        spans = [span for one in self.exports() if (span := Receipt.from_json(one.receipt).span)]
        return [gap for gap in gaps_between(spans, window) if is_awaited(gap)]

    def cases_by_day(self) -> pd.Series:
        with self.project.database.transaction() as connection:
            return CaseStore(connection).by_day()

    def _revision(self) -> int:
        with self.project.database.transaction() as connection:
            return HistoryState.read(connection).revision


@per_project(1)
def _findings(database: Database, revision: int) -> pd.DataFrame:
    with database.transaction() as connection:
        return FindingStore(connection).all()


@per_project(1)
def _shifts(database: Database, revision: int) -> list[Shift]:
    with database.transaction() as connection:
        return reporting.standing_shifts(connection)
