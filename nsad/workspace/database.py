"""The project file: one SQLite database, its version, and the large values inside it."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from nsad.errors import NsadError

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"nsad")
_PART_BYTES = 64 << 20  # SQLite refuses a single value of a gigabyte

# Imports compare this text, so it must stay as it is for version 1.
# Times are ISO 8601 in UTC. A column named after a log, model, findings or labels holds a digest
# in `blobs`. The first log is the one trained on. The verdict in force is a case's last one.
_SCHEMA = """
CREATE TABLE project (name TEXT NOT NULL, opened TEXT NOT NULL, story TEXT NOT NULL);
CREATE TABLE blobs (digest TEXT NOT NULL, part INTEGER NOT NULL, data BLOB NOT NULL,
    PRIMARY KEY (digest, part));
CREATE TABLE logs (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, time TEXT NOT NULL,
    options TEXT NOT NULL, log TEXT NOT NULL, labels TEXT);
CREATE TABLE approvals (rule TEXT PRIMARY KEY, name TEXT NOT NULL, reason TEXT NOT NULL,
    time TEXT);
CREATE TABLE runs (id INTEGER PRIMARY KEY, time TEXT NOT NULL, details TEXT NOT NULL,
    model TEXT NOT NULL, threshold REAL);
CREATE TABLE findings (run_id INTEGER NOT NULL, log_id INTEGER NOT NULL, findings TEXT NOT NULL,
    PRIMARY KEY (run_id, log_id));
CREATE TABLE verdicts (id INTEGER PRIMARY KEY AUTOINCREMENT, judgement TEXT NOT NULL,
    comment TEXT NOT NULL, time TEXT NOT NULL);
CREATE TABLE judged_cases (verdict_id INTEGER NOT NULL, case_id TEXT NOT NULL,
    fingerprint INTEGER NOT NULL, PRIMARY KEY (verdict_id, case_id));
"""
DIGESTS_IN_USE = """SELECT log FROM logs UNION SELECT labels FROM logs WHERE labels IS NOT NULL
    UNION SELECT model FROM runs UNION SELECT findings FROM findings"""


def damaged(cause: object) -> NsadError:
    return NsadError(f"This project file is damaged ({cause}). Import an exported copy instead.")


@dataclass(frozen=True)
class Database:
    path: Path

    @classmethod
    def create(cls, path: Path) -> "Database":
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(
                f"BEGIN; PRAGMA application_id = {_APPLICATION_ID};"
                f"PRAGMA user_version = {FORMAT_VERSION}; {_SCHEMA} COMMIT;"
            )
        return cls(path)

    def query(self, sql: str, *values: object) -> list[Any]:
        with self.transaction() as connection:
            return connection.execute(sql, values).fetchall()

    def change(self, sql: str, *values: object) -> None:
        with self.transaction(write=True) as connection:
            connection.execute(sql, values)

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """All of it happens or none of it, even if the process is killed."""
        # mode=rw, so that a late write cannot bring a deleted project back as an empty file.
        address = f"{self.path.absolute().as_uri()}?mode=rw"
        try:
            with closing(sqlite3.connect(address, uri=True, timeout=60)) as connection, connection:
                # Or what was removed would travel on in the free pages of an export.
                connection.execute("PRAGMA secure_delete = ON")
                connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                _check_format(connection)
                yield connection
        except sqlite3.DatabaseError as error:
            if not self.path.exists():
                raise NsadError("This project has been deleted.") from error
            if isinstance(error, sqlite3.OperationalError):  # a full disk, a read-only folder
                raise NsadError(f"The project file cannot be used: {error}.") from error
            raise damaged(error) from error

    def export(self) -> bytes:
        """The database followed by its SHA-256, as SQLite alone misses damage inside a value."""
        with self.transaction() as connection:
            data = connection.serialize()
        return data + hashlib.sha256(data).digest()

    @classmethod
    def from_export(cls, exported: bytes, path: Path) -> "Database":
        data, checksum = exported[:-32], exported[-32:]
        if data[68:72] != _APPLICATION_ID.to_bytes(4):
            raise NsadError("This is not an nsad project file.")
        _check_version(int.from_bytes(data[60:64]))
        if hashlib.sha256(data).digest() != checksum:
            raise damaged("it was cut short or changed")
        path.write_bytes(data)
        database = cls(path)
        with database.transaction() as connection, closing(sqlite3.connect(":memory:")) as fresh:
            fresh.executescript(_SCHEMA)
            if _tables(connection) != _tables(fresh):  # also keeps out triggers and views
                raise damaged("its tables are not nsad's")
        return database


@dataclass(frozen=True)
class Blob:
    """A large value. Blobs of equal content are equal, which makes them keys for caches."""

    digest: str
    database: Database = field(compare=False)

    def read(self) -> bytes:
        sql = "SELECT data FROM blobs WHERE digest = ? ORDER BY part"
        data = b"".join(part for (part,) in self.database.query(sql, self.digest))
        if hashlib.sha256(data).hexdigest() != self.digest:
            raise damaged("a checksum does not match")
        return data


def store_blob(connection: sqlite3.Connection, data: bytes) -> str:
    digest = hashlib.sha256(data).hexdigest()
    starts = range(0, len(data), _PART_BYTES)
    connection.executemany(
        "INSERT OR IGNORE INTO blobs VALUES (?, ?, ?)",
        ((digest, part, data[start : start + _PART_BYTES]) for part, start in enumerate(starts)),
    )
    return digest


def drop_unused_blobs(connection: sqlite3.Connection) -> None:
    connection.execute(f"DELETE FROM blobs WHERE digest NOT IN ({DIGESTS_IN_USE})")


def now() -> str:
    return datetime.now(UTC).isoformat()


def _tables(connection: sqlite3.Connection) -> list[tuple[str]]:
    return connection.execute("SELECT sql FROM sqlite_master ORDER BY name").fetchall()


def _check_format(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise damaged("it is not an nsad project")
    _check_version(connection.execute("PRAGMA user_version").fetchone()[0])


def _check_version(version: int) -> None:
    if version > FORMAT_VERSION:
        raise NsadError(
            f"This project was saved by a newer nsad (format {version}; this one reads up to "
            f"{FORMAT_VERSION}). Upgrade nsad to open it."
        )
