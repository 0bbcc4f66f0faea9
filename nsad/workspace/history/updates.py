"""One update of a project's history, which happens whole or not at all, and what came of it."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd

from nsad.analysis.shifts import Shift
from nsad.errors import NsadError
from nsad.log.eventlog import EventLog
from nsad.log.gaps import Gap
from nsad.log.merging import doubt, merge
from nsad.progress import OnProgress
from nsad.workspace.history import reporting
from nsad.workspace.history.revision import Revision, verdict_revision
from nsad.workspace.history.scorer import GAP_PATIENCE, HistoryScorer, is_awaited
from nsad.workspace.history.state import HistoryState, Receipt
from nsad.workspace.project import Project, drop_stale_findings, insert_log
from nsad.workspace.records import EXPORT, LogEntry, export_entries

_ATTEMPTS = 5

Deliver = Callable[[pd.DataFrame], object]


class Doubtful(NsadError):
    """The export may not belong here. Whoever knows that it does can insist."""


@dataclass(frozen=True)
class Arrival:
    """An export that is to be added."""

    name: str
    log: EventLog
    data: bytes  # the log as it is stored
    insist: bool  # even if it is `Doubtful`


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
        notes += [gap_note(gap) for gap in self.gaps if is_awaited(gap)]
        return notes + [shift.sentence for shift in self.shifts]


def gap_note(gap: Gap) -> str:
    return (
        f"No export covers the days {gap}. Findings that events from then may explain wait until "
        f"that export comes, or {GAP_PATIENCE - gap.age} more have."
    )


def revise(
    project: Project,
    on_progress: OnProgress,
    deliver: Deliver | None = None,
    arrival: Arrival | None = None,
    without: int | None = None,
) -> Update:
    """Brings the history up to date, with the `arrival` and `without` the export of that id.

    The long work holds no lock. It is done again if another change got in first.
    """
    for _ in range(_ATTEMPTS):
        revision = _work_out(HistoryScorer.of(project), on_progress, arrival, without)
        with project.database.transaction(write=True) as connection:
            if HistoryState.read(connection).revision == revision.state.revision:
                return _store(connection, revision, deliver, arrival, without)
    raise NsadError("Other updates keep changing this project. Try again when they are done.")


def _work_out(
    scorer: HistoryScorer,
    on_progress: OnProgress,
    arrival: Arrival | None,
    without: int | None,
    whole: bool = False,
    people: list[str] | None = None,
) -> Revision:
    """Starts over with more cases where the export turns out to concern them."""
    database, export = scorer.project.database, arrival.log if arrival else None
    whole = whole or scorer.needs_whole_log
    with database.transaction() as connection:
        entries = [one for one in export_entries(database, connection) if one.id != without]
        state = HistoryState.read(connection)
        revision = Revision.begin(scorer, state, connection, entries, export, whole, people or [])
        revision.state = replace(revision.state, verdicts=verdict_revision(connection))
    if arrival:
        merged = merge(revision.log, arrival.log, revision.window)
        known = [*scorer.detector.model.vocabulary.activities, *revision.log.activities]
        if not arrival.insist and (objection := doubt(arrival.log, known, merged)):
            raise Doubtful(objection)
    revision.catch_up(on_progress)
    every_case = bool(arrival and (revision.take_in(merged, arrival.log) or scorer.needs_whole_log))
    if not revision.whole and (every_case or (revision.people and not people)):
        return _work_out(scorer, on_progress, arrival, without, every_case, revision.people)
    revision.score(revision.affected() | every_case, on_progress)
    return revision


def _store(
    connection: sqlite3.Connection,
    revision: Revision,
    deliver: Deliver | None,
    arrival: Arrival | None,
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
