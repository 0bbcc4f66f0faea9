"""What is refused before any cluster starts."""

import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import nsad
from nsad.cli import main
from nsad.log import limits

FORMAT_1 = Path(__file__).parents[1] / "storage/format-1/pretrained.nsad"
EVENTS = pd.DataFrame({"case": ["1", "1"], "activity": ["a", "b"], "time": pd.Timestamp(0)})


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("log", "empty", "cut", "mixed", "mine"):
        Path(name).mkdir()
    for name in ("log", "mixed", "mine"):
        EVENTS.to_parquet(f"{name}/a.parquet")
    EVENTS.assign(time="yesterday").to_parquet("mixed/b.parquet")
    Path("cut/a.parquet").write_bytes(Path("log/a.parquet").read_bytes()[:-20])


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("detect empty --out cases", "holds no Parquet file"),
        ("detect cut --out cases", "a.parquet': it is incomplete or damaged"),
        ("detect mixed --out cases", "string in 'b.parquet'. Export the files in one way"),
        ("detect log --out mine", "it holds other files"),
        ("detect log --out mine/a.parquet", "it is a file"),
        ("detect log --out cases.csv", "a folder of Parquet files"),
        ("detect log --out log", "part of the log"),
        ("detect log --out cases --findings log/found.parquet", "part of the log"),
        ("detect log --out empty --save-model empty/m.nsad", "for the table of cases alone"),
        ("detect log --out nowhere/cases", "there is no folder"),
        ("detect log/a.parquet --out empty", "it is a folder"),
        ("detect log/a.parquet --out cases.csv --scheduler 127.0.0.1:0", "takes a folder"),
        ("detect log --out cases --scheduler tpc://127.0.0.1:0", "no Dask scheduler"),
        (f"score log --out cases --model '{FORMAT_1}'", "Train a new one"),
    ],
)
def test_a_refusal_names_the_cause_and_changes_nothing(command, message):
    before = sorted(Path().rglob("*"))
    result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
    assert result.exit_code == 1 and message in result.output
    assert sorted(Path().rglob("*")) == before


def test_without_dask_the_message_names_the_extra():
    program = "import sys; sys.modules['distributed'] = None; from nsad.cli import main; main()"
    command = [sys.executable, "-c", program, "detect", "log", "--out", "cases"]
    said = subprocess.run(command, capture_output=True, text=True).stderr
    assert said.startswith("Error: ") and "[dask]" in said


def test_a_log_with_too_many_events_is_pointed_to_a_folder(monkeypatch):
    monkeypatch.setattr(limits, "MAX_EVENTS", 1)
    with pytest.raises(nsad.NsadError, match=r"folder as Parquet files: with nsad\[dask\]"):
        nsad.read_log("log/a.parquet")
