"""An uploaded file while the user settles how to read it."""

from dataclasses import replace
from typing import Any

from nsad.log.eventlog import EventLog
from nsad.log.read.building import build_log
from nsad.log.read.columns import guess_columns
from nsad.log.read.later_files import carried_over
from nsad.log.read.options import ReadOptions
from nsad.log.read.raw_table import RawTable
from nsad.log.read.reader import PARSING, read_table
from nsad.log.read.source import Upload
from nsad.workspace.once import Once

# Earlier choices that a new one makes void.
_OVERRULED = {"activity": ("classifier",), "timestamp": ("clock",), "sheet": ("header_row",)}


class Draft:
    """Parses again only if a choice cuts the file differently, and builds again only for a choice.

    `options` are the user's choices for this file, and `like` those of the log before it.
    """

    def __init__(self, upload: Upload, like: ReadOptions) -> None:
        self.upload, self.like, self.options = upload, like, ReadOptions()
        self.use_once: Once[Any] = Once()
        self._table: RawTable | None = None
        self._log: EventLog | None = None

    def choose(self, option: str, value: Any) -> None:
        changes: dict[str, Any] = dict.fromkeys(_OVERRULED.get(option, ()))
        changes |= {"skip_bad_rows": False, option: value}
        options = replace(self.options, **changes)
        if option in PARSING:  # the file will have other columns
            options = ReadOptions(**{name: getattr(options, name) for name in PARSING})
            self._table = None
        self.options, self._log = options, None

    def table(self) -> RawTable:
        if self._table is None:
            self._table = read_table(self.upload, self.options, self.like)
        return self._table

    def settled(self) -> ReadOptions:
        """The user's choices, and those that carry over from the log before."""
        return carried_over(self.table(), self.options, self.like)

    def columns(self) -> dict[str, str | None]:
        return guess_columns(self.table(), self.settled())

    def log(self) -> EventLog:
        if self._log is None:
            self._log = build_log(self.table(), self.options, self.like)
        return self._log
