"""A project's one growing history: adding an export, taking one back, and what stands open."""

import hashlib
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd

from nsad.analysis.shifts import Shift
from nsad.errors import NsadError
from nsad.log.eventlog import EventLog
from nsad.log.gaps import Gap, gaps_between
from nsad.log.merging import doubt, merge
from nsad.log.read.options import ReadOptions
from nsad.log.window import Window
from nsad.progress import OnProgress, ignore_progress
from nsad.storage.log_file import dump_log
from nsad.workspace.caching import per_project
from nsad.workspace.database import Database
from nsad.workspace.history import reporting
from nsad.workspace.history.case_store import CaseStore
from nsad.workspace.history.finding_store import FindingStore
from nsad.workspace.history.revision import Revision, by_status, verdict_revision
from nsad.workspace.history.scorer import GAP_PATIENCE, HistoryScorer
from nsad.workspace.history.state import HistoryState, Receipt
from nsad.workspace.project import Project, drop_stale_findings, insert_log
from nsad.workspace.records import EXPORT, LogEntry, export_entries

_ATTEMPTS = 5

Deliver = Callable[[pd.DataFrame], object]


class Doubtful(NsadError):
    """The export may not belong here. Whoever knows that it does can insist."""


@dataclass(frozen=True)
class Update:
    receipt: Receipt | None  # None if no export was added
    gaps: list[Gap]
    reported: pd.DataFrame  # what was delivered
    shifts: list[Shift]  # those that it reported
    repeats: LogEntry | None = None  # the earlier export that was just the same

    @property
    def notes(self) -> list[str]:
        """What it did, in sentences."""
        notes = []
        if self.repeats:
            notes.append(f"This export was added before, as '{self.repeats.name}'.")
        if self.receipt:
            notes.append(self.receipt.changes.sentence)
            counts = ", ".join(f"{count:,} {word}" for word, count in self.receipt.cases.items())
            notes.append(f"Cases with findings: {counts}.")
        notes += [gap_note(gap) for gap in self.gaps if gap.age < GAP_PATIENCE]
        return notes + [shift.sentence for shift in self.shifts]


def gap_note(gap: Gap) -> str:
    return (
        f"No export covers the days {gap}. Findings that events from then may explain wait until "
        f"that export comes, or {GAP_PATIENCE - gap.age} more have."
    )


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
        return self._revise(on_progress, deliver, _Arrival(name, export, data, insist))

    def refresh(
        self, on_progress: OnProgress = ignore_progress, deliver: Deliver | None = None
    ) -> Update:
        """Brings the findings up to date with the model, the decisions and the verdicts."""
        return self._revise(on_progress, deliver)

    def take_back(self, export: LogEntry, on_progress: OnProgress = ignore_progress) -> Update:
        """The history is made again from the other exports."""
        if export.id == self.exports()[0].id:
            raise NsadError("The project's first log cannot be taken back.")
        return self._revise(on_progress, None, without=export.id)

    def outdated_by(self) -> str | None:
        """None while `refresh` would change nothing; else a key that names what it would do."""
        exports, scorer = [entry.id for entry in self.exports()], self._scorer()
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
        return [gap for gap in gaps_between(spans, window) if gap.age < GAP_PATIENCE]

    def cases_by_day(self) -> pd.Series:
        with self.project.database.transaction() as connection:
            return CaseStore(connection).by_day()

    def _revision(self) -> int:
        with self.project.database.transaction() as connection:
            return HistoryState.read(connection).revision

    def _scorer(self) -> HistoryScorer:
        run = self.project.latest_run()
        if run is None:
            raise NsadError("The project has no model yet.")
        return HistoryScorer(self.project, run, self.project.decisions.register())

    def _revise(
        self,
        on_progress: OnProgress,
        deliver: Deliver | None,
        arrival: "_Arrival | None" = None,
        without: int | None = None,
    ) -> Update:
        """The long work holds no lock. It is done again if another change got in first."""
        for _ in range(_ATTEMPTS):
            revision = self._work_out(self._scorer(), on_progress, arrival, without)
            with self.project.database.transaction(write=True) as connection:
                if HistoryState.read(connection).revision == revision.state.revision:
                    return _store(connection, revision, deliver, arrival, without)
        raise NsadError("Other updates keep changing this project. Try again when they are done.")

    def _work_out(
        self,
        scorer: HistoryScorer,
        on_progress: OnProgress,
        arrival: "_Arrival | None",
        without: int | None,
        whole: bool = False,
        people: list[str] | None = None,
    ) -> Revision:
        """Starts over with more cases where the export turns out to concern them."""
        database, export = self.project.database, arrival.log if arrival else None
        whole = whole or scorer.needs_whole_log
        with database.transaction() as connection:
            entries = [one for one in export_entries(database, connection) if one.id != without]
            state = HistoryState.read(connection)
            revision = Revision.begin(
                scorer, state, connection, entries, export, whole, people or []
            )
            revision.state = replace(revision.state, verdicts=verdict_revision(connection))
        if arrival:
            merged = merge(revision.log, arrival.log, revision.window)
            known = [*scorer.detector.model.vocabulary.activities, *revision.log.activities]
            if not arrival.insist and (objection := doubt(arrival.log, known, merged)):
                raise Doubtful(objection)
        revision.catch_up(on_progress)
        everyone = arrival and (revision.take_in(merged, arrival.log) or scorer.needs_whole_log)
        if not revision.whole and (everyone or (revision.people and not people)):
            return self._work_out(
                scorer, on_progress, arrival, without, bool(everyone), revision.people
            )
        revision.score(revision.affected() | bool(everyone), on_progress)
        return revision


@dataclass(frozen=True)
class _Arrival:
    name: str
    log: EventLog
    data: bytes
    insist: bool


def _store(
    connection: sqlite3.Connection,
    revision: Revision,
    deliver: Deliver | None,
    arrival: _Arrival | None,
    without: int | None,
) -> Update:
    receipt = id = None
    if arrival:
        receipt = revision.receipt()
        id = insert_log(connection, arrival.name, arrival.log, arrival.data, EXPORT, receipt.json)
    connection.execute("DELETE FROM logs WHERE id = ?", [without])
    revision.store(connection, id)
    if arrival or revision.refolded:
        drop_stale_findings(connection)
    reported, announced = pd.DataFrame(columns=reporting.COLUMNS), list[Shift]()
    if revision.whole:
        reporting.forget_past_shifts(connection)
    if deliver:
        reported, announced = reporting.take_unreported(connection)
        deliver(reported)
    return Update(receipt, revision.gaps, reported, announced)


@per_project(1)
def _findings(database: Database, revision: int) -> pd.DataFrame:
    with database.transaction() as connection:
        return FindingStore(connection).all()


@per_project(1)
def _shifts(database: Database, revision: int) -> list[Shift]:
    with database.transaction() as connection:
        return reporting.standing_shifts(connection)
