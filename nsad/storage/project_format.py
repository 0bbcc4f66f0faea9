"""The tables of a project file. A new file takes every step below, an older one those it lacks.

A released step never changes. Times are ISO 8601 in UTC. A column named after a log, model,
findings or labels holds a digest in `blobs`.
"""

import json
import sqlite3
from contextlib import closing

import numpy as np

from nsad.feedback.fingerprints import FORMAT_1, fingerprints, judged_columns, pack_fingerprints
from nsad.storage.log_file import restore_log

APPLICATION_ID = int.from_bytes(b"nsad")


def _to_format_1(connection: sqlite3.Connection) -> None:
    _run(
        connection,
        f"""PRAGMA application_id = {APPLICATION_ID};
        CREATE TABLE project (name TEXT NOT NULL, opened TEXT NOT NULL, story TEXT NOT NULL);
        CREATE TABLE blobs (digest TEXT NOT NULL, part INTEGER NOT NULL, data BLOB NOT NULL,
            PRIMARY KEY (digest, part));
        CREATE TABLE logs (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL,
            time TEXT NOT NULL, options TEXT NOT NULL, log TEXT NOT NULL, labels TEXT);
        CREATE TABLE approvals (rule TEXT PRIMARY KEY, name TEXT NOT NULL, reason TEXT NOT NULL,
            time TEXT);
        CREATE TABLE runs (id INTEGER PRIMARY KEY, time TEXT NOT NULL, details TEXT NOT NULL,
            model TEXT NOT NULL, threshold REAL);
        CREATE TABLE findings (run_id INTEGER NOT NULL, log_id INTEGER NOT NULL,
            findings TEXT NOT NULL, PRIMARY KEY (run_id, log_id));
        CREATE TABLE verdicts (id INTEGER PRIMARY KEY AUTOINCREMENT, judgement TEXT NOT NULL,
            comment TEXT NOT NULL, time TEXT NOT NULL);
        CREATE TABLE judged_cases (verdict_id INTEGER NOT NULL, case_id TEXT NOT NULL,
            fingerprint INTEGER NOT NULL, PRIMARY KEY (verdict_id, case_id))""",
    )


def _to_format_2(connection: sqlite3.Connection) -> None:
    """Ticks become decisions, and a verdict notes each column of the cases that it judged."""
    _run(
        connection,
        """CREATE TABLE preferences (name TEXT PRIMARY KEY, value TEXT NOT NULL);
        CREATE TABLE decisions (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, subject TEXT NOT NULL,
            causes TEXT, until TEXT, name TEXT NOT NULL, reason TEXT NOT NULL, time TEXT,
            withdrawn INTEGER NOT NULL DEFAULT 0, UNIQUE (kind, subject));
        INSERT INTO decisions (kind, subject, name, reason, time)
            SELECT 'tick', rule, name, reason, time FROM approvals ORDER BY rowid;
        INSERT INTO preferences SELECT 'signer', json_quote(name) FROM approvals
            WHERE name != '' ORDER BY rowid DESC LIMIT 1;
        DROP TABLE approvals;
        ALTER TABLE verdicts ADD COLUMN columns TEXT NOT NULL DEFAULT '[]';
        ALTER TABLE verdicts ADD COLUMN keeps_comments INTEGER NOT NULL DEFAULT 0;
        CREATE TABLE verdict_cases (verdict_id INTEGER NOT NULL, case_id TEXT NOT NULL,
            fingerprints BLOB NOT NULL, PRIMARY KEY (verdict_id, case_id))""",
    )
    _add_history(connection)
    for id, text in connection.execute("SELECT id, details FROM runs").fetchall():
        details = json.loads(text)
        ticks = [["tick", rule, None, None, *signed] for rule, *signed in details.pop("approvals")]
        details |= {"register": ticks, "verdicts": ""}
        connection.execute("UPDATE runs SET details = ? WHERE id = ?", [json.dumps(details), id])
    _fingerprint_each_column(connection)
    connection.execute("DROP TABLE judged_cases")


def _add_history(connection: sqlite3.Connection) -> None:
    """`pages`, `cases` and `days` hold the merged exports, and are filled when first needed."""
    _run(
        connection,
        """ALTER TABLE logs ADD COLUMN role TEXT NOT NULL DEFAULT 'single';
        ALTER TABLE logs ADD COLUMN receipt TEXT NOT NULL DEFAULT '{}';
        ALTER TABLE runs ADD COLUMN log_id INTEGER;
        UPDATE runs SET log_id = (SELECT min(id) FROM logs);
        CREATE TABLE pages (id INTEGER PRIMARY KEY, log TEXT NOT NULL);
        CREATE TABLE cases (id TEXT PRIMARY KEY, page INTEGER NOT NULL, due INTEGER);
        CREATE INDEX cases_by_page ON cases (page);
        CREATE INDEX cases_by_due ON cases (due) WHERE due IS NOT NULL;
        CREATE TABLE days (day INTEGER PRIMARY KEY, cases INTEGER NOT NULL);
        CREATE TABLE newcomers (person TEXT NOT NULL, "case" TEXT NOT NULL,
            PRIMARY KEY (person, "case")) WITHOUT ROWID;
        CREATE TABLE followed ("case" TEXT NOT NULL, cause TEXT NOT NULL, kind TEXT NOT NULL,
            position INTEGER NOT NULL, reason TEXT NOT NULL, day INTEGER NOT NULL,
            state TEXT NOT NULL, raised_by INTEGER NOT NULL, met_by INTEGER NOT NULL,
            events INTEGER NOT NULL, reported INTEGER NOT NULL, PRIMARY KEY ("case", cause));
        CREATE INDEX followed_by_cause ON followed (cause, state);
        CREATE INDEX unreported ON followed (state) WHERE NOT reported""",
    )


def _fingerprint_each_column(connection: sqlite3.Connection) -> None:
    """Takes the columns from the first log that holds a verdict's cases as they were judged."""
    waiting: dict[int, dict[str, int]] = {}
    for id, case, fingerprint in connection.execute("SELECT * FROM judged_cases"):
        waiting.setdefault(id, {})[case] = fingerprint

    def store(id: int, columns: list[str], packed: list[bytes]) -> None:
        sql = "UPDATE verdicts SET columns = ? WHERE id = ?"
        connection.execute(sql, [json.dumps(columns), id])
        rows = ((id, *row) for row in zip(waiting.pop(id), packed, strict=True))
        connection.executemany("INSERT INTO verdict_cases VALUES (?, ?, ?)", rows)

    for (digest,) in connection.execute("SELECT log FROM logs ORDER BY id").fetchall():
        if not waiting:
            break
        log = restore_log(blob_bytes(connection, digest))
        old, columns = fingerprints(log, FORMAT_1), judged_columns(log)
        new = [fingerprints(log, column) for column in columns]
        for id, cases in list(waiting.items()):
            places = log.case_ids.get_indexer(list(cases))
            if places.min() >= 0 and old[places].tolist() == list(cases.values()):
                store(id, columns, pack_fingerprints([column[places] for column in new]))
    for id, cases in list(waiting.items()):
        store(id, [FORMAT_1], pack_fingerprints([np.array(list(cases.values()))]))


_STEPS = (_to_format_1, _to_format_2)
FORMAT_VERSION = len(_STEPS)


def version_of(connection: sqlite3.Connection) -> int:
    return connection.execute("PRAGMA user_version").fetchone()[0]


def migrate(connection: sqlite3.Connection, target: int = FORMAT_VERSION) -> None:
    """Within the caller's transaction, so that a failure leaves the older format whole."""
    for version in range(version_of(connection), target):
        _STEPS[version](connection)
        connection.execute(f"PRAGMA user_version = {version + 1}")


def has_only_own_tables(connection: sqlite3.Connection) -> bool:
    """Whether it holds just the tables of its version, and so no trigger or view."""
    with closing(sqlite3.connect(":memory:")) as fresh:
        migrate(fresh, version_of(connection))
        return _structure(connection) == _structure(fresh)


def blob_bytes(connection: sqlite3.Connection, digest: str) -> bytes:
    sql = "SELECT data FROM blobs WHERE digest = ? ORDER BY part"
    return b"".join(part for (part,) in connection.execute(sql, [digest]))


def _structure(connection: sqlite3.Connection) -> list[tuple[object, ...]]:
    return connection.execute(
        """SELECT object.type, object.name, tbl_name, rootpage > 0, part.*
        FROM sqlite_master AS object LEFT JOIN pragma_table_xinfo(object.name) AS part
        ORDER BY object.name, cid"""
    ).fetchall()


def _run(connection: sqlite3.Connection, script: str) -> None:
    for statement in script.split(";"):  # `executescript` would commit first
        connection.execute(statement)
