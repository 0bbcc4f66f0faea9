"""Excel workbooks. Cells become the text that they show, and dates become ISO text."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import IO, Any

import openpyxl

from nsad.errors import NsadError
from nsad.log.limits import MAX_COLUMNS
from nsad.log.read.column_names import roles_named
from nsad.log.read.header import HEAD_ROWS, Row, batches_of, grid_table, header_index
from nsad.log.read.options import ChoiceNeeded
from nsad.log.read.raw_table import RawTable

warnings.filterwarnings("ignore", module="openpyxl")  # about styles that it would not save


def read_excel(stream: IO[bytes], sheet: str | None) -> RawTable:
    try:
        return _read(openpyxl.load_workbook(stream, read_only=True, data_only=True), sheet)
    except NsadError:
        raise
    except Exception as error:  # openpyxl passes on whatever a damaged part causes
        raise NsadError("The file is damaged, or is not an .xlsx workbook.") from error


def _read(book: openpyxl.Workbook, sheet: str | None) -> RawTable:
    rows: dict[str, Iterator[Row]] = {}
    heads: dict[str, list[Row]] = {}
    for page in book.worksheets:
        page.reset_dimensions()  # some writers state them wrongly, which would hide rows
        rows[page.title] = ([_shown(cell) for cell in row] for row in page.iter_rows())
        heads[page.title] = list(islice(rows[page.title], HEAD_ROWS))
    filled = {title: head for title, head in heads.items() if any(map(any, head))}
    sheet = _choose_sheet(filled, sheet)
    batches = batches_of(chain(heads[sheet], rows[sheet]))
    table = grid_table(batches, header_index(heads[sheet]), MAX_COLUMNS, f"The sheet is '{sheet}'.")
    return replace(table, sheets=tuple(filled))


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


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float) and value == int(value):
        padded = re.fullmatch(r'(?:"([^"]*)")?(0+)', cell.number_format)  # such as "PO-"0000
        return f"{padded[1] or ''}{int(value):0{len(padded[2])}}" if padded else str(int(value))
    return str(value)
