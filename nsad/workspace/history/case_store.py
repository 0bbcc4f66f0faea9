"""The history's cases, kept so that an update reads and writes only what it touches.

Cases lie in *pages*, each a small log. A changed case is written to the last page and its old
copy left behind, so the cases that are still moving gather in the last few pages.
"""

import json
import sqlite3
from dataclasses import dataclass

import pandas as pd

from nsad.log.eventlog import EventLog
from nsad.log.stacking import compact, joined, stack
from nsad.storage.log_file import dump_log, events_of, read_cases, restore_log
from nsad.workspace.database import LISTED, checked_blob, store_blob

PAGE_EVENTS = 50_000  # a page is read in about 20 ms


@dataclass(frozen=True)
class CaseStore:
    connection: sqlite3.Connection

    def whole(self) -> EventLog:
        return self._load(self.connection.execute("SELECT id, page FROM cases ORDER BY rowid"))

    def load(self, ids: list[str]) -> EventLog:
        """Those of these cases that the history holds, in its order and with its columns."""
        sql = f"SELECT id, page FROM cases WHERE id {LISTED} ORDER BY rowid"
        return self._load(self.connection.execute(sql, [json.dumps(ids)]))

    def due(self, instant: int) -> list[str]:
        """The cases that may be judged otherwise by now, even without a new event."""
        sql = "SELECT id FROM cases WHERE due < ?"
        return [id for (id,) in self.connection.execute(sql, [instant])]

    def by_day(self) -> pd.Series:
        """How many cases began on each day."""
        rows = self.connection.execute("SELECT day, cases FROM days WHERE cases > 0").fetchall()
        return pd.Series(dict(rows), dtype=int).rename(lambda day: pd.Timestamp(day, unit="s"))

    def count_days(self, changes: pd.Series) -> None:
        self.connection.executemany(
            "INSERT INTO days VALUES (?1, ?2) ON CONFLICT DO UPDATE SET cases = cases + ?2",
            ((int(day.timestamp()), int(cases)) for day, cases in changes.items()),
        )

    def set_due(self, ids: pd.Index, instants: list[int | None]) -> None:
        rows = zip(instants, ids.tolist(), strict=True)
        self.connection.executemany(
            "UPDATE cases SET due = ?1 WHERE id = ?2 AND due IS NOT ?1", rows
        )

    def clear(self) -> None:
        for table in ("cases", "pages", "days"):
            self.connection.execute(f"DELETE FROM {table}")

    def save(self, log: EventLog) -> None:
        """Adds these cases, or replaces them."""
        if not len(log):
            return
        last = self._last_page()
        if last:
            sql = f"SELECT id, page FROM cases WHERE page = ? AND id NOT {LISTED}"
            staying = self.connection.execute(sql, [last, json.dumps(log.case_ids.tolist())])
            log = joined([self._load(staying), log])
        pages = (last or 1) + log.traces.offsets[:-1] // PAGE_EVENTS
        for page, cases in pd.Series(pages).groupby(pages).indices.items():
            events = compact(log.events.take(log.traces.events_of(cases)))
            digest = store_blob(self.connection, dump_log(log.with_events(events)))
            self.connection.execute("REPLACE INTO pages VALUES (?, ?)", [int(page), digest])
        self.connection.executemany(
            "INSERT INTO cases (id, page) VALUES (?1, ?2)"
            " ON CONFLICT DO UPDATE SET page = ?2 WHERE page != ?2",
            zip(log.case_ids.tolist(), pages.tolist(), strict=True),
        )
        self.connection.execute(
            "DELETE FROM pages WHERE NOT EXISTS (SELECT 1 FROM cases WHERE page = pages.id)"
        )

    def _last_page(self) -> int:
        """0 if there is none."""
        return self.connection.execute("SELECT max(id) FROM pages").fetchone()[0] or 0

    def _page(self, page: int) -> bytes:
        (digest,) = self.connection.execute("SELECT log FROM pages WHERE id = ?", [page]).fetchone()
        return checked_blob(self.connection, digest)

    def _load(self, rows: sqlite3.Cursor) -> EventLog:
        """The last page gives the columns and the options, even if it has none of the cases."""
        places = pd.DataFrame(rows.fetchall(), columns=["id", "page"]).astype({"id": str})
        last = restore_log(self._page(self._last_page()))
        tables = (read_cases(self._page(page), ids) for page, ids in places.groupby("page")["id"])
        log = last.with_events(stack([last.events[:0], *events_of(tables)]))
        order = log.traces.events_of(log.case_ids.get_indexer(places["id"]))
        return log.with_events(compact(log.events.take(order)))
