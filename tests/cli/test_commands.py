import csv
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from nsad import load_model
from nsad.cli import main
from nsad.declare.decl import read_decl
from nsad.detection.settings import Settings

LOG = """\
Order;Activity;Date
1;Pay;01/03/2025
1;Order;02/01/2025
2;Order;03/01/2025
NA;Ask;04/01/2025
"""
READ = ["log.csv", "--case", "Order", "--date-order", "day-first"]


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("log.csv").write_text(LOG)
    Path("rules.decl").write_text("Response[Order, Pay] | | |\n")


def nsad(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def rows(path, *columns):
    with Path(path).open(newline="") as file:
        return [tuple(row[name] for name in columns) for row in csv.DictReader(file)]


def refusal(*arguments):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = nsad(*arguments)
    assert result.exit_code != 0 and result.stdout == "" and result.stderr.count("Error:") == 1
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    return result.stderr


def test_convert_obeys_the_reading_options_and_reports_on_stderr():
    result = nsad("convert", *READ, "--out", "OUT.CSV")
    assert rows("OUT.CSV", "case", "activity")[:2] == [("1", "Order"), ("1", "Pay")]
    assert result.stdout == "" and "Cases: 3" in result.stderr


def test_an_open_question_names_the_candidates_and_the_option():
    message = refusal("convert", "log.csv", "--case", "Order", "--out", "out.csv")
    assert "month-first" in message and "--date-order" in message


def test_bad_rows_are_skipped_only_on_request():
    Path("log.csv").write_text(LOG + "3;;05/01/2025\n")
    assert "--skip-bad-rows" in refusal("convert", *READ, "--out", "out.csv")
    nsad("convert", *READ, "--skip-bad-rows", "--out", "out.csv")
    assert len(rows("out.csv", "case")) == 4


def test_check_gives_each_verdict():
    result = nsad("check", *READ, "--rules", "rules.decl", "--out", "out.csv")
    verdicts = [("1", "fulfilled"), ("2", "violated"), ("NA", "vacuous")]
    assert rows("out.csv", "case", "verdict") == verdicts
    assert "1 of 3" in result.stderr


def test_check_names_an_activity_that_the_log_lacks():
    Path("rules.decl").write_text("Response[Odrer, Pay]\n")
    assert "'Odrer'" in nsad("check", *READ, "--rules", "rules.decl", "--out", "out.csv").stderr


def test_mine_writes_the_same_rules_as_a_table_and_as_decl():
    for out in ("out.csv", "out.decl"):
        nsad("mine", *READ, "--max-support", "0.4", "--min-confidence", "1", "--out", out)
    mined = rows("out.csv", "rule", "activated", "confidence")
    assert ("Chain Precedence[Order, Pay]", "1", "1") in mined
    assert [str(rule) for rule in read_decl("out.decl")] == [rule for rule, *_ in mined]


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["convert", "--out", "./log.csv"], "an input too"),
        (["detect", "--out", "link.csv"], "an input too"),
        (["detect", "--labels", "labels.csv", "--out", "labels.csv"], "an input too"),
        (["detect", "--out", "nowhere/out.csv"], "no folder"),
        (["detect", "--out", "out.pdf"], ".html"),
        (["detect", "--out", "out.csv", "--save-model", "out.csv"], ".nsad"),
        (["detect", "--out", "out.csv", "--rules", "gone.decl"], "gone.decl"),
        (["detect", "--out", "out.csv", "--labels", "log.csv"], "labels file"),
        (["score", "--out", "out.csv", "--model", "rules.decl"], "model"),
        (["score", "--out", "out.csv", "--model", "gone.nsad"], "gone.nsad"),
        (["mine", "--out", "out.csv", "--max-support", "5"], "--max-support"),
    ],
)
def test_mistakes_are_refused_before_the_log_is_read(arguments, cause):
    os.link("log.csv", "link.csv")
    Path("labels.csv").write_text("case,kind\n1,normal\n")
    message = refusal(*arguments, *READ)
    assert cause in message and "Cases: 3" not in message


def test_a_missing_log_is_named():
    assert "gone.xes" in refusal("convert", "gone.xes", "--out", "out.csv")


def test_a_mistyped_rule_is_refused_with_a_suggestion():
    Path("rules.decl").write_text("Response[order, Pay]\n")
    assert "'Order'" in refusal("detect", *READ, "--rules", "rules.decl", "--out", "out.csv")


def test_a_saved_model_keeps_its_settings_and_scores_as_detect_did():
    traces = [["Order", "Pay"]] * 40 + [["Order", "Ask"]]
    lines = [f"{case},{step},North" for case, trace in enumerate(traces) for step in trace]
    Path("log.csv").write_text("\n".join(["case,activity,site", *lines]))
    training = "--rules rules.decl --method paper --attribute site --seed 3 --save-model m.nsad"
    nsad("detect", "log.csv", *training.split(), "--out", "detected.csv")
    for out in ("scored.csv", "scored.xes", "scored.html"):
        nsad("score", "log.csv", "--model", "m.nsad", "--out", out)

    assert load_model("m.nsad").settings == Settings("paper", ("site",), 3)
    detected = Path("detected.csv").read_text()
    assert detected.startswith("case,score,flagged,kind,position,reason\n")
    assert detected == Path("scored.csv").read_text()
    assert rows("detected.csv", "case", "flagged", "kind")[40:] == [("40", "true", "rule")]
    assert Path("scored.xes").read_text().count("nsad:flagged") == 41
    assert "Response[Order, Pay]" in Path("scored.html").read_text(encoding="utf-8")
