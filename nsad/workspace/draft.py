"""An uploaded file while the user settles how to read it."""

from dataclasses import replace
from typing import Any

from nsad.log.eventlog import EventLog
from nsad.log.read.columns import guess_columns
from nsad.log.read.options import ReadOptions
from nsad.log.read.raw_table import RawTable
from nsad.log.read.reader import build_log, read_table
from nsad.log.read.source import Upload


class Draft:
    """Parses again only for another sheet or encoding, and builds again only for a new choice."""

    def __init__(self, upload: Upload, options: ReadOptions) -> None:
        self.upload = upload
        # Rows are left out only of the file for which that was asked.
        self.options = replace(options, skip_bad_rows=False)
        self._table: RawTable | None = None
        self._log: EventLog | None = None

    def choose(self, option: str, value: Any) -> None:
        changes: dict[str, Any] = {"skip_bad_rows": False, option: value}
        if option == "sheet":  # another sheet has other columns
            self.options = ReadOptions()
        if option == "activity":  # or the classifier would overrule the choice
            changes["classifier"] = None
        if option in ("sheet", "encoding"):
            self._table = None
        self.options = replace(self.options, **changes)
        self._log = None

    def table(self) -> RawTable:
        if self._table is None:
            self._table = read_table(self.upload, self.options)
        return self._table

    def columns(self) -> dict[str, str | None]:
        return guess_columns(self.table(), self.options)

    def log(self) -> EventLog:
        if self._log is None:
            self._log = build_log(self.table(), self.options)
        return self._log
