"""What a project notes about its history as a whole, and about each export in it."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from nsad.errors import NsadError
from nsad.log.eventlog import EventLog
from nsad.log.merging import Changes, doubt, merge
from nsad.log.window import Window
from nsad.storage.log_file import restore_log
from nsad.workspace.database import checked_blob, reading_records, store_preference
from nsad.workspace.records import SINGLE, LogEntry

_NAME = "history"


@dataclass(frozen=True)
class HistoryState:
    """What the stored cases and findings were worked out from. They can be made again."""

    revision: int = 0
    exports: list[Any] = field(default_factory=list)  # their ids
    window: list[list[int]] = field(default_factory=list)
    staffing: list[Any] = field(default_factory=list)
    basis: str = ""  # the scorer's
    pinned: list[Any] = field(default_factory=list)  # its ticks and requirements, as rows
    allowed: dict[str, str] = field(default_factory=dict)  # its allowances
    verdicts: list[int | None] = field(default_factory=list)  # their revision
    former: dict[str, str] = field(default_factory=dict)  # causes, and until when they were usual
    announced: list[str] = field(default_factory=list)  # causes reported as a change of process

    @classmethod
    def read(cls, connection: sqlite3.Connection) -> Self:
        row = connection.execute("SELECT value FROM preferences WHERE name = ?", [_NAME]).fetchone()
        with reading_records():
            return cls(**json.loads(row[0])) if row else cls()

    def write(self, connection: sqlite3.Connection) -> None:
        store_preference(connection, _NAME, vars(self))


@dataclass(frozen=True)
class Receipt:
    """What came of one export."""

    span: tuple[int, int] | None = None  # its first and last instant
    changes: Changes = Changes()
    cases: dict[str, int] = field(default_factory=dict)  # with a new, recurring, resolved finding
    left_out: str = ""  # why it is not part of the history

    @property
    def json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        with reading_records():
            saved = json.loads(text)
            span, changes = saved.pop("span", None), Changes(**saved.pop("changes", {}))
            return cls(span and (span[0], span[1]), changes, **saved)


def span_of(log: EventLog) -> tuple[int, int] | None:
    window = Window.of(log)
    return (window.first, window.last) if window else None


def fold(
    entries: Sequence[LogEntry], connection: sqlite3.Connection
) -> tuple[EventLog, dict[int, Receipt]]:
    """The history from its exports alone. A log that was never vetted may be left out."""

    def read(entry: LogEntry) -> EventLog:
        return restore_log(checked_blob(connection, entry.log_blob.digest))

    first, *later = entries
    log = read(first)
    receipts = {first.id: Receipt(span_of(log), Changes(len(log), new_events=len(log.events)))}
    for entry in later:
        export, receipt = read(entry), Receipt.from_json(entry.receipt)
        try:
            merged = merge(log, export)
            objection = doubt(export, log.activities, merged) if entry.role == SINGLE else None
        except NsadError as error:
            objection = str(error)
        if objection:
            receipts[entry.id] = Receipt(left_out=objection)
        else:
            log = merged.log
            receipts[entry.id] = replace(
                receipt, span=span_of(export), changes=merged.changes, left_out=""
            )
    return log, receipts
