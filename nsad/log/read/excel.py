"""Workbooks of Excel and LibreOffice. Cells become text, and dates become ISO text."""

import re
import warnings
import zipfile
from dataclasses import replace
from typing import IO

import numpy as np
from python_calamine import CalamineSheet, load_workbook

from nsad.errors import NsadError
from nsad.log.limits import MAX_COLUMNS
from nsad.log.read.column_names import roles_named
from nsad.log.read.header import HEAD_ROWS, Row, batches_of, grid_of, grid_table, header_index
from nsad.log.read.options import ChoiceNeeded, ReadOptions
from nsad.log.read.raw_table import RawTable

_EXACT_BELOW = 1e15  # spreadsheets keep 15 digits
_PADDED = r'(?:"([^"]*)")?(0+)'  # a number format such as 000 or "PO-"0000

Padding = tuple[str, int]  # what stands before a whole number, and its least number of digits


def read_workbook(stream: IO[bytes], options: ReadOptions) -> RawTable:
    try:
        return _read(stream, options)
    except (NsadError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine is no Exception
        raise NsadError(
            "The file is damaged, protected by a password, or not a workbook."
        ) from error


def _read(stream: IO[bytes], options: ReadOptions) -> RawTable:
    book = load_workbook(stream)
    sheets = {
        name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
    }
    heads = {name: _head(sheet) for name, sheet in sheets.items()}
    filled = {name: head for name, head in heads.items() if any(map(any, head))}
    name = _choose_sheet(filled, options.sheet)
    sheet, paddings = sheets[name], _paddings(stream, name)
    left = (sheet.start or (0, 0))[1]
    shown = ([_text(v, paddings.get(n)) for n, v in enumerate(r, left)] for r in sheet.iter_rows())
    grid = grid_of(batches_of(shown))
    header = header_index(heads[name], options.header_row)
    table = grid_table(grid, header, MAX_COLUMNS, f"The sheet is '{name}'.", options.header_row)
    return replace(table, sheets=tuple(filled), layout=("header_row",))


def _head(sheet: CalamineSheet) -> list[Row]:
    rows = sheet.to_python(skip_empty_area=False, nrows=HEAD_ROWS)
    return [[_text(value, None) for value in row] for row in rows]


def _choose_sheet(heads: dict[str, list[Row]], sheet: str | None) -> str:
    if not heads:
        raise NsadError("The workbook is empty.")
    if sheet is not None:
        if sheet not in heads:
            raise ChoiceNeeded(f"There is no sheet '{sheet}' with rows in it.", "sheet", heads)
        return sheet
    logs = [title for title, head in heads.items() if roles_named(head[header_index(head)]) >= 2]
    if len(logs or heads) > 1:
        raise ChoiceNeeded("Which sheet holds the log?", "sheet", heads)
    return next(iter(logs or heads))


def _paddings(stream: IO[bytes], sheet: str) -> dict[int, Padding]:
    """How the columns of an .xlsx file show ids, by their first rows. Calamine reads no formats."""
    if (
        not zipfile.is_zipfile(stream)
        or "xl/workbook.xml" not in zipfile.ZipFile(stream).namelist()
    ):
        return {}
    import openpyxl  # slow to import

    with warnings.catch_warnings(action="ignore"):  # about styles that it would not save
        page = openpyxl.load_workbook(stream, read_only=True, data_only=True)[sheet]
        page.reset_dimensions()
        return {
            number: (padded[1] or "", len(padded[2]))
            for row in page.iter_rows(max_row=HEAD_ROWS)
            for number, cell in enumerate(row)
            if isinstance(cell.value, int | float)
            and (padded := re.fullmatch(_PADDED, cell.number_format))
        }


def _text(value: object, padding: Padding | None) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float) and abs(value) >= _EXACT_BELOW:
        return np.format_float_scientific(value, trim="0")
    if isinstance(value, int | float) and value % 1 == 0:
        prefix, digits = padding or ("", 1)
        return f"{prefix}{int(value):0{digits}}"
    return str(value)
