"""The analyst's verdicts. One holds in any log and run, until its case changes."""

import hashlib
import json
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property

import numpy as np
import pandas as pd

from nsad.feedback.fingerprints import (
    Fingerprints,
    can_fingerprint,
    fingerprints,
    judged_columns,
    pack_fingerprints,
    unpack_fingerprints,
)
from nsad.feedback.verdicts import ANOMALY, LEGITIMATE, Verdict
from nsad.log.eventlog import EventLog, Integers, Mask
from nsad.workspace.caching import per_project
from nsad.workspace.database import Database, now, reading_records

NO_VERDICT = "no verdict yet"


@dataclass(frozen=True)
class VerdictEntry:
    """One act of the analyst on one case or many. It sets their judgement, comment or both."""

    id: int  # never used twice, even after an undo
    judgement: str  # "" leaves theirs
    comment: str | None  # None leaves theirs
    time: datetime
    size: int  # how many cases


@dataclass(frozen=True, eq=False)
class LogVerdicts:
    """Those in force on one log. They are kept by entry, as one entry may judge a whole log."""

    log: EventLog
    entries: Mapping[int, VerdictEntry]
    judged_in: Integers  # for each case, the entry that gave its judgement, or 0
    commented_in: Integers

    def of(self, case: int) -> Verdict | None:
        return self._verdict(self.judged_in[case], self.commented_in[case])

    @cached_property
    def waiting(self) -> Mask:
        return self.judged_in == 0

    def judged(self, judgement: str) -> Mask:
        if judgement == NO_VERDICT:
            return self.waiting
        ids = [id for id, entry in self.entries.items() if entry.judgement == judgement]
        return np.isin(self.judged_in, ids)

    def by_case_id(self) -> dict[str, Verdict]:
        cases, verdict_of = np.flatnonzero(self._latest), cache(self._verdict)
        verdicts = map(verdict_of, self.judged_in[cases], self.commented_in[cases])
        pairs = zip(self.log.case_ids[cases], verdicts, strict=True)
        return {case: verdict for case, verdict in pairs if verdict}

    def judgements(self) -> dict[str, str]:
        """By case id, those to learn from: anomaly or legitimate."""
        ids = self.log.case_ids
        return {case: word for word in (ANOMALY, LEGITIMATE) for case in ids[self.judged(word)]}

    @cached_property
    def digest(self) -> str:
        """Changes with `judgements`, and is empty if there are none."""
        judgements = self.judgements()
        return hashlib.sha256(json.dumps(judgements).encode()).hexdigest() if judgements else ""

    def last_on(self, case: int) -> VerdictEntry | None:
        return self.entries.get(self._latest[case])

    def cases_of(self, entry: VerdictEntry) -> Integers:
        """Those on which it is the last word."""
        return np.flatnonzero(self._latest == entry.id)

    def undoable(self) -> VerdictEntry | None:
        """The latest entry that shows in this log in full, so that an undo hides nothing."""
        ids, counts = np.unique(self._latest[self._latest > 0], return_counts=True)
        whole = ids[counts == [self.entries[id].size for id in ids]]
        return self.entries[whole[-1]] if len(whole) else None

    @cached_property
    def _latest(self) -> Integers:
        return np.maximum(self.judged_in, self.commented_in)

    def _verdict(self, judged_in: int, commented_in: int) -> Verdict | None:
        comment = self.entries[commented_in].comment if commented_in else None
        if not judged_in and not comment:
            return None
        entry = self.entries[judged_in or commented_in]
        return Verdict(entry.judgement, comment or "", entry.time)


@dataclass(frozen=True)
class VerdictStore:
    """Entries are appended, so undoing one brings back those it overruled."""

    database: Database

    def record(
        self, log: EventLog, cases: Integers, judgement: str, comment: str | None = None
    ) -> None:
        """Without a `comment`, each case keeps its own."""
        if not len(cases):
            return
        columns = judged_columns(log)
        packed = pack_fingerprints([_fingerprints(self.database, log, c)[cases] for c in columns])
        last = self.in_force(log).last_on(cases[0]) if len(cases) == 1 else None
        with self.database.transaction(write=True) as connection:
            # A comment is saved as it is typed, but it and its verdict are one step to undo.
            if last and not last.judgement:
                _delete(connection, last)
                comment = last.comment if comment is None else comment
            id = connection.execute(
                "INSERT INTO verdicts (judgement, comment, keeps_comments, time, columns)"
                " VALUES (?, ?, ?, ?, ?)",
                [judgement, comment or "", comment is None, now(), json.dumps(columns)],
            ).lastrowid
            connection.executemany(
                "INSERT INTO verdict_cases VALUES (?, ?, ?)",
                ((id, *row) for row in zip(log.case_ids[cases], packed, strict=True)),
            )

    def comment(self, log: EventLog, case: int, comment: str) -> None:
        """The case's judgement, or lack of one, stays."""
        self.record(log, np.array([case]), "", comment)

    def undo(self, entry: VerdictEntry) -> None:
        with self.database.transaction(write=True) as connection:
            _delete(connection, entry)

    def in_force(self, log: EventLog) -> LogVerdicts:
        (revision,) = self.database.query("SELECT max(id), count(*) FROM verdicts")
        with reading_records():
            return _in_force(self.database, log, revision)


def _delete(connection: sqlite3.Connection, entry: VerdictEntry) -> None:
    connection.execute("DELETE FROM verdict_cases WHERE verdict_id = ?", [entry.id])
    connection.execute("DELETE FROM verdicts WHERE id = ?", [entry.id])


@per_project(8)
def _in_force(database: Database, log: EventLog, revision: object) -> LogVerdicts:
    with database.transaction() as connection:
        entries = {
            id: VerdictEntry(id, judgement, comment, datetime.fromisoformat(time), size)
            for id, judgement, comment, time, size in connection.execute(
                "SELECT id, judgement, iif(keeps_comments, NULL, comment), time, count(*)"
                " FROM verdicts JOIN verdict_cases ON id = verdict_id GROUP BY id"
            )
        }
        rows = connection.execute(
            "SELECT id, columns, case_id, fingerprints"
            " FROM verdict_cases JOIN verdicts ON id = verdict_id"
        ).fetchall()
    judged = pd.DataFrame(rows, columns=["entry", "columns", "case", "fingerprints"])
    judged["place"] = log.case_ids.get_indexer(judged["case"])
    judged = judged[_unchanged(database, log, judged)]

    def latest(ids: list[int]) -> Integers:
        among, of_case = judged[judged["entry"].isin(ids)], np.zeros(len(log), np.int64)
        np.maximum.at(of_case, among["place"].to_numpy(int), among["entry"].to_numpy(int))
        return of_case

    judging = [id for id, entry in entries.items() if entry.judgement]
    commenting = [id for id, entry in entries.items() if entry.comment is not None]
    return LogVerdicts(log, entries, latest(judging), latest(commenting))


def _unchanged(database: Database, log: EventLog, judged: pd.DataFrame) -> Mask:
    """Which of the judged cases the log holds as they were."""
    unchanged = judged["place"].to_numpy() >= 0
    for columns, alike in judged[unchanged].groupby("columns"):
        stored = unpack_fingerprints(list(alike["fingerprints"]))
        for column, then in zip(json.loads(columns), stored.T, strict=True):
            if can_fingerprint(log, column):  # a column that only one export has changes nothing
                current = _fingerprints(database, log, column)[alike["place"]]
                unchanged[alike.index] &= current == then
    return unchanged


@per_project(1024)  # every column of a few logs
def _fingerprints(database: Database, log: EventLog, column: str) -> Fingerprints:
    return fingerprints(log, column)
