"""The analyst's verdicts. One holds in any log and run, until its case's events change."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

import numpy as np
import pandas as pd

from nsad.feedback.records import Verdict
from nsad.log.eventlog import EventLog, Integers, Mask
from nsad.report.changes import fingerprints
from nsad.workspace.database import Database, now

NO_VERDICT = "no verdict yet"

_fingerprints = lru_cache(maxsize=16)(fingerprints)


@dataclass(frozen=True)
class Entry:
    id: int  # never used twice, even after an undo
    judgement: str
    cases: int


@dataclass(frozen=True, eq=False)
class Verdicts:
    """Those in force on one log. They are kept by entry, as one entry may judge a whole log."""

    log: EventLog
    entry_of_case: Integers  # 0 for a case without a verdict
    of_entry: Mapping[int, Verdict]

    def of(self, case: int) -> Verdict | None:
        return self.of_entry.get(self.entry_of_case[case])

    @property
    def waiting(self) -> Mask:
        return self.entry_of_case == 0

    def judged(self, judgement: str) -> Mask:
        if judgement == NO_VERDICT:
            return self.waiting
        entries = [id for id, verdict in self.of_entry.items() if verdict.judgement == judgement]
        return np.isin(self.entry_of_case, entries)

    def by_case_id(self) -> dict[str, Verdict]:
        ids, entries = self.log.case_ids[~self.waiting], self.entry_of_case[~self.waiting]
        return {id: self.of_entry[entry] for id, entry in zip(ids, entries, strict=True)}


@dataclass(frozen=True)
class VerdictStore:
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
        verdict = self.in_force(log).of(case)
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

    def in_force(self, log: EventLog) -> Verdicts:
        ids = tuple(self.database.query("SELECT max(id), count(*) FROM verdicts"))
        return _in_force(self.database, log, ids)


@lru_cache(maxsize=16)
def _in_force(database: Database, log: EventLog, cache_key: object) -> Verdicts:
    with database.transaction() as connection:
        verdicts = {
            id: Verdict(judgement, comment, datetime.fromisoformat(time))
            for id, judgement, comment, time in connection.execute("SELECT * FROM verdicts")
        }
        rows = connection.execute("SELECT * FROM judged_cases ORDER BY verdict_id").fetchall()
    judged = pd.DataFrame(rows, columns=["entry", "case", "fingerprint"])
    judged["place"] = log.case_ids.get_indexer(judged["case"])
    judged = judged[judged["place"] >= 0]
    judged = judged[judged["fingerprint"] == _fingerprints(log).to_numpy()[judged["place"]]]
    latest = judged.drop_duplicates("place", keep="last")
    entry_of_case = np.zeros(len(log), np.int64)
    entry_of_case[latest["place"]] = latest["entry"]
    return Verdicts(log, entry_of_case, verdicts)
