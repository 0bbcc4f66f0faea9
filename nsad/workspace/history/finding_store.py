"""Every finding that the history has had, and what became of it."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from nsad.analysis.follow_up import CLOSED, COLUMNS, OPEN
from nsad.workspace.database import LISTED

_NAMES = ", ".join(f'"{name}"' for name in COLUMNS)


@dataclass(frozen=True)
class FindingStore:
    """Its tables have the `COLUMNS` of `nsad.analysis.follow_up`."""

    connection: sqlite3.Connection

    def all(self) -> pd.DataFrame:
        return self._where("TRUE")

    def of_cases(self, ids: Iterable[str]) -> pd.DataFrame:
        return self._where(f'"case" {LISTED}', json.dumps([*ids]))

    def open(self, causes: Iterable[str] | None = None) -> pd.DataFrame:
        if causes is None:
            return self._where("state = ?", OPEN)
        return self._where(f"state = ? AND cause {LISTED}", OPEN, json.dumps([*causes]))

    def of_causes(self, causes: Iterable[str]) -> pd.DataFrame:
        return self._where(f"cause {LISTED}", json.dumps([*causes]))

    def closed(self) -> pd.DataFrame:
        return self._where("state = ?", CLOSED)

    def unreported(self) -> pd.DataFrame:
        return self._where(f"state = '{OPEN}' AND NOT reported")

    def mark_reported(self) -> None:
        sql = f"UPDATE followed SET reported = TRUE WHERE state = '{OPEN}' AND NOT reported"
        self.connection.execute(sql)

    def replace(self, ids: Iterable[str] | None, findings: pd.DataFrame) -> None:
        """All that is known of these cases; of every case, for None."""
        if ids is None:
            self.connection.execute("DELETE FROM followed")
        else:
            sql = f'DELETE FROM followed WHERE "case" {LISTED}'
            self.connection.execute(sql, [json.dumps([*ids])])
        rows = findings.assign(day=findings["day"].array.view("int64"))
        self.connection.executemany(
            f"INSERT INTO followed ({_NAMES}) VALUES ({', '.join('?' * len(COLUMNS))})",
            zip(*(rows[name].tolist() for name in COLUMNS), strict=True),
        )

    def _where(self, condition: str, *values: object) -> pd.DataFrame:
        sql = f"SELECT {_NAMES} FROM followed WHERE {condition} ORDER BY rowid"
        rows = self.connection.execute(sql, values).fetchall()
        return pd.DataFrame(rows, columns=list(COLUMNS)).astype({"day": "int64"}).astype(COLUMNS)
