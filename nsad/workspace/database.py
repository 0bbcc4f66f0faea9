"""The project file: one SQLite database, its version, and the large values inside it."""

import hashlib
import json
import secrets
import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from nsad.errors import NsadError
from nsad.storage.project_format import (
    APPLICATION_ID,
    FORMAT_VERSION,
    blob_bytes,
    has_only_own_tables,
    migrate,
    version_of,
)
from nsad.workspace.caching import per_project

_PART_BYTES = 64 << 20  # SQLite refuses a single value of a gigabyte

LISTED = "IN (SELECT value FROM json_each(?))"  # a JSON list, as SQLite limits the parameters
DIGESTS_IN_USE = """SELECT log FROM logs UNION SELECT labels FROM logs WHERE labels IS NOT NULL
    UNION SELECT model FROM runs UNION SELECT findings FROM findings UNION SELECT log FROM pages"""


def damaged(cause: object) -> NsadError:
    return NsadError(f"This project file is damaged ({cause}). Import an exported copy instead.")


@contextmanager
def reading_records() -> Iterator[None]:
    try:
        yield
    except NsadError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise damaged("a record cannot be read") from error


@dataclass(frozen=True)
class Database:
    path: Path

    @classmethod
    def create(cls, path: Path) -> "Database":
        path.touch()
        database = cls(path)
        with database._reporting_faults(), _transaction(database._address, write=True) as new:
            migrate(new)
        return database

    def query(self, sql: str, *values: object) -> list[Any]:
        with self.transaction() as connection:
            return connection.execute(sql, values).fetchall()

    def change(self, sql: str, *values: object) -> None:
        with self.transaction(write=True) as connection:
            connection.execute(sql, values)

    def preference(self, name: str, default: Any = None) -> Any:
        rows = self.query("SELECT value FROM preferences WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else default

    def prefer(self, name: str, value: object) -> None:
        with self.transaction(write=True) as connection:
            store_preference(connection, name, value)

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """In the current format. All of it happens or none of it, even if the process is killed."""
        with self._reporting_faults():
            with _transaction(self._address, write=write) as connection:
                _check_format(connection)
                if write:
                    _migrate(connection)
                if version_of(connection) == FORMAT_VERSION:
                    yield connection
                    return
            migrated = _migrated(self)
            with _transaction(migrated.address) as connection:
                yield connection

    def export(self) -> bytes:
        """The database followed by its SHA-256, as SQLite alone misses damage inside a value."""
        with self._reporting_faults(), _transaction(self._address) as connection:
            _check_format(connection)
            data = connection.serialize()
        return data + hashlib.sha256(data).digest()

    @classmethod
    def from_export(cls, exported: bytes, path: Path) -> "Database":
        data, checksum = exported[:-32], exported[-32:]
        if data[68:72] != APPLICATION_ID.to_bytes(4):
            raise NsadError("This is not an nsad project file.")
        _check_version(int.from_bytes(data[60:64]))
        if hashlib.sha256(data).digest() != checksum:
            raise damaged("it was cut short or changed")
        path.write_bytes(data)
        database = cls(path)
        with database._reporting_faults(), _transaction(database._address, write=True) as imported:
            _check_format(imported)
            if not has_only_own_tables(imported):
                raise damaged("its tables are not nsad's")
            _migrate(imported)
        return database

    @property
    def _address(self) -> str:
        # mode=rw, so that a late write cannot bring a deleted project back as an empty file.
        return f"{self.path.absolute().as_uri()}?mode=rw"

    @contextmanager
    def _reporting_faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if not self.path.exists():
                raise NsadError("This project has been deleted.") from error
            if isinstance(error, sqlite3.OperationalError):  # a full disk, a read-only folder
                raise NsadError(f"The project file cannot be used: {error}.") from error
            raise damaged(error) from error


@dataclass(frozen=True)
class Blob:
    """A large value, named by the SHA-256 of its content."""

    digest: str
    database: Database

    @property
    def path(self) -> Path:
        return self.database.path

    def read(self) -> bytes:
        with self.database.transaction() as connection:
            return checked_blob(connection, self.digest)


def checked_blob(connection: sqlite3.Connection, digest: str) -> bytes:
    data = blob_bytes(connection, digest)
    if hashlib.sha256(data).hexdigest() != digest:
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


def store_preference(connection: sqlite3.Connection, name: str, value: object) -> None:
    sql = "INSERT OR REPLACE INTO preferences VALUES (?, ?)"
    connection.execute(sql, [name, json.dumps(value)])


def now() -> str:
    return datetime.now(UTC).isoformat()


@dataclass(frozen=True, eq=False)
class _Migrated:
    address: str


@per_project(1)
def _migrated(database: Database) -> _Migrated:
    """The file itself, or a copy in memory where the workspace is full or read-only."""
    with suppress(sqlite3.OperationalError):
        with _transaction(database._address, write=True) as connection:
            _migrate(connection)
        return _Migrated(database._address)
    copy = _Migrated(f"file:/{secrets.token_hex(8)}?vfs=memdb")
    keeper = sqlite3.connect(copy.address, uri=True, check_same_thread=False)
    weakref.finalize(copy, keeper.close)  # SQLite frees the copy with its last connection
    with _transaction(database._address) as original:
        original.backup(keeper)
    with _transaction(copy.address, write=True) as connection:
        _migrate(connection)
    return copy


def _migrate(connection: sqlite3.Connection) -> None:
    with reading_records():
        migrate(connection)


@contextmanager
def _transaction(address: str, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(address, uri=True, timeout=60)) as connection, connection:
        # Or what was removed would travel on in the free pages of an export.
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        yield connection


def _check_format(connection: sqlite3.Connection) -> None:
    version = version_of(connection)
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID or version < 1:
        raise damaged("it is not an nsad project")
    _check_version(version)


def _check_version(version: int) -> None:
    if version > FORMAT_VERSION:
        raise NsadError(
            f"This project was saved by a newer nsad (format {version}; this one reads up to "
            f"{FORMAT_VERSION}). Upgrade nsad to open it."
        )
