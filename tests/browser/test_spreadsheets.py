"""Downloads, as LibreOffice shows them."""

import io
import subprocess

import pandas as pd
import pytest

from nsad.log.read.reader import read_log
from nsad.log.read.source import Upload
from tests.browser.driver import PATIENCE_SECONDS

IDS = ["Müller – 注文", "=1+1", "@SUM(1)", 'a,b;"c"']
LIKE_NUMBERS = ["007", "1234567890123456789", "1e3"]
COMMENT = "=2+3 déjà\vvu"
UTF8_CSV = "Text - txt - csv (StarCalc):44,34,76"


@pytest.fixture
def shown(program, tmp_path):
    """The cells of a file as LibreOffice shows them."""

    def shown(name, data, *options):
        (tmp_path / name).write_bytes(data)
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        convert = ["--headless", *options, "--convert-to", f"txt:{UTF8_CSV}", name]
        subprocess.run(
            [program("soffice"), profile, *convert],
            cwd=tmp_path,
            check=True,
            timeout=PATIENCE_SECONDS,
        )
        cells = (tmp_path / name).with_suffix(".txt").read_bytes()
        return pd.read_csv(io.BytesIO(cells), dtype=str, na_filter=False).set_index("case")

    return shown


def test_downloads_open_with_their_text_intact(user, shown):
    events = [(case, step) for case in IDS + LIKE_NUMBERS for step in ("Open", "Close")]
    log = pd.DataFrame(events, columns=["case", "activity"])
    user.load_file("Orders.csv", log.to_csv(index=False).encode())
    user.wait_for_results()
    user.go("Review")
    user.choose("Show", "All")
    user.open_case(IDS[0])
    user.click("Anomaly", user.part("case"))
    user.type("Comment", COMMENT, user.part("case"))
    user.tab("Download")

    workbook = shown("workbook.xlsx", user.download("Excel"))
    assert list(workbook.index) == IDS + LIKE_NUMBERS
    assert workbook["comment"].iloc[0] == COMMENT

    data = user.download("CSV")
    assert data.startswith(b"\xef\xbb\xbf")
    # A double click goes by that mark. Without its window, LibreOffice must be told.
    table = shown("table.csv", data, f"--infilter={UTF8_CSV}")
    assert [case.removeprefix("'") for case in table.index[: len(IDS)]] == IDS
    assert table["comment"].iloc[0].removeprefix("'") == COMMENT

    flagged = read_log(Upload("flags.xes", user.download("XES with flags")))
    assert flagged.events["case:nsad:comment"].iloc[0] == COMMENT.replace("\v", "␋")


def test_a_download_that_cannot_be_made_says_why(user):
    rows = (f"{case},{step}\n" for case in [*"1234", "x" * 40_000] for step in ("Open", "Close"))
    user.load_file("Orders.csv", ("case,activity\n" + "".join(rows)).encode())
    user.wait_for_results()
    user.go("Review")
    user.tab("Download")
    user.click("Excel")
    user.sees("an Excel cell holds 32,767 at most")
