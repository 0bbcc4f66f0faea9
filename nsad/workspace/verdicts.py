"""The analyst's verdicts. One holds in any log and run, until its case changes."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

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
from nsad.feedback.records import ANOMALY, LEGITIMATE, Verdict
from nsad.log.eventlog import EventLog, Integers, Mask
from nsad.workspace.caching import per_project
from nsad.workspace.database import Database, now, reading_records

NO_VERDICT = "no verdict yet"


@dataclass(frozen=True)
class VerdictEntry:
    """One act of the analyst: a verdict or a comment, on one case or many."""

    id: int  # never used twice, even after an undo
    verdict: Verdict
    size: int  # how many cases it was given to


@dataclass(frozen=True, eq=False)
class LogVerdicts:
    """Those in force on one log. They are kept by entry, as one entry may judge a whole log."""

    log: EventLog
    entry_of_case: Integers  # 0 for a case with neither a verdict nor a comment
    entries: Mapping[int, VerdictEntry]

    def of(self, case: int) -> Verdict | None:
        entry = self.entries.get(self.entry_of_case[case])
        return entry.verdict if entry else None

    @cached_property
    def waiting(self) -> Mask:
        return (self.entry_of_case == 0) | self.judged("")

    def judged(self, judgement: str) -> Mask:
        if judgement == NO_VERDICT:
            return self.waiting
        ids = [id for id, entry in self.entries.items() if entry.verdict.judgement == judgement]
        return np.isin(self.entry_of_case, ids)

    def by_case_id(self) -> dict[str, Verdict]:
        noted = self.entry_of_case > 0
        pairs = zip(self.log.case_ids[noted], self.entry_of_case[noted], strict=True)
        return {case: self.entries[id].verdict for case, id in pairs}

    def judgements(self) -> dict[str, str]:
        """By case id, those to learn from: anomaly or legitimate."""
        ids = self.log.case_ids
        return {case: word for word in (ANOMALY, LEGITIMATE) for case in ids[self.judged(word)]}

    @cached_property
    def digest(self) -> str:
        """Changes with `judgements`, and is empty if there are none."""
        judgements = self.judgements()
        return hashlib.sha256(json.dumps(judgements).encode()).hexdigest() if judgements else ""

    def undoable(self) -> VerdictEntry | None:
        """The latest entry that shows in this log in full, so that an undo hides nothing."""
        ids, counts = np.unique(self.entry_of_case[self.entry_of_case > 0], return_counts=True)
        whole = [
            id for id, count in zip(ids, counts, strict=True) if self.entries[id].size == count
        ]
        return self.entries[whole[-1]] if whole else None


@dataclass(frozen=True)
class VerdictStore:
    """Verdicts are only ever appended, so undoing one brings back those it overruled."""

    database: Database

    def record(self, log: EventLog, cases: Integers, judgement: str, comment: str = "") -> None:
        if not len(cases):
            return
        columns = judged_columns(log)
        packed = pack_fingerprints([_fingerprints(self.database, log, c)[cases] for c in columns])
        with self.database.transaction(write=True) as connection:
            id = connection.execute(
                "INSERT INTO verdicts (judgement, comment, time, columns) VALUES (?, ?, ?, ?)",
                [judgement, comment, now(), json.dumps(columns)],
            ).lastrowid
            connection.executemany(
                "INSERT INTO verdict_cases VALUES (?, ?, ?)",
                ((id, *row) for row in zip(log.case_ids[cases], packed, strict=True)),
            )

    def amend(self, log: EventLog, case: int, comment: str) -> None:
        """Gives the case another comment. Its verdict, or lack of one, stays."""
        verdict = self.in_force(log).of(case) or Verdict("")
        if verdict.comment != comment:
            self.record(log, np.array([case]), verdict.judgement, comment)

    def undo(self, entry: VerdictEntry) -> None:
        with self.database.transaction(write=True) as connection:
            connection.execute("DELETE FROM verdict_cases WHERE verdict_id = ?", [entry.id])
            connection.execute("DELETE FROM verdicts WHERE id = ?", [entry.id])

    def in_force(self, log: EventLog) -> LogVerdicts:
        (revision,) = self.database.query("SELECT max(id), count(*) FROM verdicts")
        with reading_records():
            return _in_force(self.database, log, revision)


@per_project(8)
def _in_force(database: Database, log: EventLog, revision: object) -> LogVerdicts:
    with database.transaction() as connection:
        given = connection.execute("SELECT id, judgement, comment, time FROM verdicts").fetchall()
        rows = connection.execute(
            "SELECT id, columns, case_id, fingerprints"
            " FROM verdict_cases JOIN verdicts ON id = verdict_id"
        ).fetchall()
    judged = pd.DataFrame(rows, columns=["entry", "columns", "case", "fingerprints"])
    sizes = judged["entry"].value_counts().to_dict()
    entries = {
        id: VerdictEntry(id, Verdict(word, comment, datetime.fromisoformat(time)), sizes.get(id, 0))
        for id, word, comment, time in given
    }
    judged["place"] = log.case_ids.get_indexer(judged["case"])
    entry_of_case = np.zeros(len(log), np.int64)
    for columns, alike in judged[judged["place"] >= 0].groupby("columns"):
        places, stored = alike["place"].to_numpy(), unpack_fingerprints(list(alike["fingerprints"]))
        unchanged = np.ones(len(alike), bool)
        for column, then in zip(json.loads(columns), stored.T, strict=True):
            if can_fingerprint(log, column):  # a column that only one export has changes nothing
                unchanged &= _fingerprints(database, log, column)[places] == then
        np.maximum.at(entry_of_case, places[unchanged], alike["entry"].to_numpy()[unchanged])
    return LogVerdicts(log, entry_of_case, entries)


@per_project(1024)  # every column of a few logs
def _fingerprints(database: Database, log: EventLog, column: str) -> Fingerprints:
    return fingerprints(log, column)
