"""The analyst's verdicts. One holds in any log and run, until its case's events change."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

import numpy as np

from nsad.log.eventlog import EventLog, Integers
from nsad.report.changes import fingerprints
from nsad.report.review import Verdict
from nsad.workspace.database import Database, now

_fingerprints = lru_cache(maxsize=16)(fingerprints)


@dataclass(frozen=True)
class Entry:
    id: int  # never used twice, even after an undo
    judgement: str
    cases: int


@dataclass(frozen=True)
class Ledger:
    """Verdicts are only ever appended, so undoing one brings back those it overruled."""

    database: Database

    def record(self, log: EventLog, cases: Integers, judgement: str, comment: str = "") -> None:
        prints = _fingerprints(log).iloc[cases]
        with self.database.transaction(write=True) as connection:
            id = connection.execute(
                "INSERT INTO verdicts (judgement, comment, time) VALUES (?, ?, ?)",
                [judgement, comment, now()],
            ).lastrowid
            connection.executemany(
                "INSERT INTO judged_cases VALUES (?, ?, ?)",
                ((id, case, int(fingerprint)) for case, fingerprint in prints.items()),
            )

    def amend(self, log: EventLog, case: int, comment: str) -> None:
        """Gives the case's verdict another comment, if it has a verdict."""
        verdict = self.in_force(log).get(log.case_ids[case])
        if verdict and verdict.comment != comment:
            self.record(log, np.array([case]), verdict.judgement, comment)

    def last(self) -> Entry | None:
        rows = self.database.query(
            "SELECT id, judgement, (SELECT count(*) FROM judged_cases WHERE verdict_id = id)"
            " FROM verdicts ORDER BY id DESC LIMIT 1"
        )
        return Entry(*rows[0]) if rows else None

    def undo(self, entry: Entry) -> None:
        with self.database.transaction(write=True) as connection:
            connection.execute("DELETE FROM judged_cases WHERE verdict_id = ?", [entry.id])
            connection.execute("DELETE FROM verdicts WHERE id = ?", [entry.id])

    def in_force(self, log: EventLog) -> Mapping[str, Verdict]:
        """By case id."""
        ids = tuple(self.database.query("SELECT max(id), count(*) FROM verdicts"))
        return _in_force(self.database, log, ids)


@lru_cache(maxsize=16)
def _in_force(database: Database, log: EventLog, cache_key: object) -> dict[str, Verdict]:
    with database.transaction() as connection:
        verdicts = {
            id: Verdict(judgement, comment, datetime.fromisoformat(time))
            for id, judgement, comment, time in connection.execute("SELECT * FROM verdicts")
        }
        rows = connection.execute("SELECT * FROM judged_cases ORDER BY verdict_id").fetchall()
    present = _fingerprints(log)
    unchanged = present[present.index.isin([case for _, case, _ in rows])].to_dict()
    return {case: verdicts[id] for id, case, mark in rows if unchanged.get(case) == mark}
