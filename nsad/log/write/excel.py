"""Excel workbooks. What a cell cannot hold as a number or a date, it holds as text."""

from collections.abc import Iterable
from datetime import datetime
from typing import IO, Any

import pandas as pd

from nsad.errors import NsadError

MAX_ROWS = 2**20 - 1  # below the header
MAX_CELL_LENGTH = 2**15 - 1
_EXACT_BELOW = 10**15  # Excel keeps 15 digits
_FIRST_DAY = datetime(1900, 3, 1)  # spreadsheets disagree on the days before it
_OPTIONS = {
    "constant_memory": True,
    "default_date_format": "yyyy-mm-dd hh:mm:ss",
    "nan_inf_to_errors": True,
}


def write_excel(frames: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    import xlsxwriter  # only this format needs it

    try:
        with xlsxwriter.Workbook(file, _OPTIONS) as book:
            _fill(book.add_worksheet(), frames)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None  # the OSError that it wraps


def _fill(sheet: Any, frames: Iterable[pd.DataFrame]) -> None:
    sheet.add_write_handler(str, _write_text)
    sheet.add_write_handler(int, _write_integer)
    sheet.add_write_handler(pd.Timestamp, _write_time)
    sheet.freeze_panes(1, 0)
    row = 0
    for number, frame in enumerate(frames):
        if number == 0:
            sheet.set_column(0, frame.shape[1], 20)
            sheet.write_row(0, 0, [str(name) for name in frame])
        if row + len(frame) > MAX_ROWS:
            raise NsadError(f"An Excel sheet holds {MAX_ROWS:,} rows at most. Write CSV instead.")
        cells = frame.astype(object).where(frame.notna(), None)
        for values in cells.itertuples(index=False, name=None):
            row += 1
            sheet.write_row(row, 0, values)


def _write_text(sheet: Any, row: int, column: int, text: str, *_: object) -> int:
    """Never as a formula or a link, which XlsxWriter would make of some texts."""
    if len(text) > MAX_CELL_LENGTH:
        raise NsadError(
            f"Row {row + 1:,}, column {column + 1} has {len(text):,} characters, and an Excel cell "
            f"holds {MAX_CELL_LENGTH:,} at most. Write CSV instead."
        )
    return int(sheet.write_string(row, column, text))


def _write_integer(sheet: Any, row: int, column: int, number: int, *_: object) -> int | None:
    """None leaves the cell to XlsxWriter."""
    return None if abs(number) < _EXACT_BELOW else _write_text(sheet, row, column, str(number))


def _write_time(sheet: Any, row: int, column: int, time: pd.Timestamp, *_: object) -> int | None:
    """A date cell has no offset, and keeps milliseconds."""
    fits = (
        time.tz is None and time >= _FIRST_DAY and not (time.microsecond % 1000 or time.nanosecond)
    )
    return None if fits else _write_text(sheet, row, column, time.isoformat(" "))
