import io
import shutil
import subprocess
from datetime import date, datetime, time

import openpyxl
import pytest

from nsad.log.read.options import ChoiceNeeded

HEADER = ["Case", "Activity", "Timestamp"]


def workbook(id_format="General", **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cell in sheet["A"]:
            cell.number_format = id_format
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("shown_as", "case"), [("General", "7"), ("000", "007"), ('"PO-"00', "PO-07")]
)
def test_dates_are_native_and_ids_as_displayed(traces, shown_as, case):
    rows = [["Orders"], [], HEADER, [7.0, "B", datetime(2024, 4, 3, 9)], [7, "A", date(2024, 3, 4)]]
    assert traces(workbook(shown_as, Log=rows)) == {case: ["A", "B"]}


def test_native_dates_and_clocks_in_two_columns(traces):
    day = datetime(2024, 3, 4)
    rows = [["Case", "Activity", "Date", "Time"], [1, "B", day, time(10)], [1, "A", day, time(9)]]
    assert traces(workbook(Log=rows)) == {"1": ["A", "B"]}


def test_asks_for_the_sheet_only_if_several_hold_a_log(traces):
    march, april = ([HEADER, [1, name, date(2024, 3, 4)]] for name in "AB")
    assert traces(workbook(About=[["Read me"]], March=march)) == {"1": ["A"]}
    both = workbook(March=march, April=april)
    with pytest.raises(ChoiceNeeded) as asked:
        traces(both)
    assert (asked.value.option, asked.value.candidates) == ("sheet", ("March", "April"))
    assert traces(both, sheet="April") == {"1": ["B"]}


def test_rows_keep_their_numbers_when_the_table_starts_further_in(read):
    rows = [[], [], [None, *HEADER], [None, 1, "A", date(2024, 3, 4)], [None, 1, "B", "soon"]]
    with pytest.raises(ChoiceNeeded, match="row 5 has the unreadable time"):
        read(workbook(Log=rows))


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("form", ["xls", "ods"])
def test_other_workbooks_as_libreoffice_saves_them(traces, tmp_path, form):
    day = date(2024, 3, 4)
    rows = [HEADER, [7, "B", datetime(2024, 4, 3, 9)], [7, "A", day], ["008", "A", day]]
    (tmp_path / "log.xlsx").write_bytes(workbook(Log=rows))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", form, "log.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert traces((tmp_path / f"log.{form}").read_bytes()) == {"7": ["A", "B"], "008": ["A"]}
