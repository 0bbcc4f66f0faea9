"""What a user can tell the reader, and how the reader asks when it cannot tell."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

from nsad.errors import NsadError

DATE_ORDERS = ("day-first", "month-first", "year-first")
# The options that may be "", and what that means.
WITHOUT = {
    "timestamp": "to keep the file's order",
    **dict.fromkeys(("clock", "resource", "sorting", "transition"), "for none"),
}
LIFECYCLES = ("merge", "combine", "complete", "start", "ignore")


def _guessed(help: str, **metadata: object) -> Any:
    return field(default=None, metadata={"help": help, **metadata})


@dataclass(frozen=True)
class ReadOptions:
    """`None` leaves a choice to the reader. For an optional column, `""` means there is none."""

    case: str | None = _guessed("Column that holds the case id.")
    activity: str | None = _guessed("Column that holds the activity.")
    timestamp: str | None = _guessed("Column that holds the event's time; '' keeps file order.")
    resource: str | None = _guessed("Column that says who did the work; '' for none.")
    sorting: str | None = _guessed("Numeric column that orders events of equal time; '' for none.")
    transition: str | None = _guessed("Column of lifecycle steps such as start; '' for none.")
    lifecycle: str | None = _guessed(
        "merge: a start and its complete are one event; combine: add the step to the activity's "
        "name; complete, start: use only those rows or times; ignore: every row, plain names.",
        choices=LIFECYCLES,
    )
    classifier: str | None = _guessed(
        "An XES classifier, or columns joined by +, to name activities by."
    )
    date_order: str | None = _guessed("How to read a date like 03/04/24.", choices=DATE_ORDERS)
    sheet: str | None = _guessed("Sheet of a workbook.")
    encoding: str | None = _guessed("Character encoding of a CSV file, such as cp1250.")
    skip_bad_rows: bool = field(
        default=False,
        metadata={"help": "Leave out rows without a case, an activity or a readable time."},
    )
    clock: str | None = _guessed("Column with the time of day, if it stands apart; '' for none.")
    separator: str | None = _guessed("Character between the cells of a CSV file, or 'tab'.")
    header_row: int | None = _guessed("Row that names the columns; 0 if none does.", type=int)
    object_type: str | None = _guessed("Type of object that makes a case, in an OCEL 2.0 file.")

    def __post_init__(self) -> None:
        for option in fields(self):
            value, choices = getattr(self, option.name), option.metadata.get("choices")
            if choices and value not in (None, *choices):
                raise ChoiceNeeded(f"There is no {option.name} '{value}'.", option.name, choices)
        if self.separator is not None and len(self.separator_character or "") != 1:
            raise ChoiceNeeded("A separator is one character, or the word 'tab'.", "separator")
        if (self.header_row or 0) < 0:
            raise ChoiceNeeded("Rows are counted from 1.", "header_row")

    @property
    def separator_character(self) -> str | None:
        if self.separator in ('"', "\n", "\r"):
            return None
        return "\t" if self.separator in ("tab", "\\t") else self.separator


GUESS = ReadOptions()


class ChoiceNeeded(NsadError):
    """Reading can go on once the `ReadOptions` field `option` is set to one of `candidates`."""

    def __init__(self, question: str, option: str, candidates: Iterable[str] = ()) -> None:
        self.question, self.option, self.candidates = question, option, tuple(candidates)
        listing = f" Choose from {quoted(self.candidates, 20)}." if self.candidates else ""
        super().__init__(question + listing)


class BadRows(ChoiceNeeded):
    """Rows that cannot be events. Dropping them would fake skipped steps, so the user decides."""

    def __init__(self, question: str) -> None:
        super().__init__(question, "skip_bad_rows")


def quoted(names: Iterable[str], most: int = 5) -> str:
    """The first few names, for a message."""
    every = list(names)
    shown = ", ".join(f"'{name[:80]}'" for name in every[:most])
    return shown + (f" and {len(every) - most:,} more" if len(every) > most else "")
