"""A folder on a real scheduler and two workers gives what one process gives."""

import os
import re
import signal

import pandas as pd
import psutil
import pytest
from click.testing import CliRunner
from distributed import Client

import nsad
from nsad.api import result_of
from nsad.cli import main
from nsad.declare.decl import parse_rule
from nsad.distributed import reading, sampling, ticks
from nsad.evaluation.samples import SAMPLES
from nsad.feedback.decisions import Register, Tick
from nsad.report.tables import cases_table, findings_rows
from tests.distributed.folders import assert_same, spread

SAMPLE = SAMPLES["purchasing"]
REQUIRED = [
    "Response[Send order, Receive invoice] | | |0,14,d",
    "Absence[Pay invoice] |A.note is urgent |",
    "Absence[Pay invoice] |A.fee > 5 |",
]


class CancelledByUser(Exception):
    pass


@pytest.fixture(scope="module")
def events():
    """In order of time, as systems export."""
    events = pd.read_csv(SAMPLE.log_path, parse_dates=["timestamp"])
    return events.sort_values("timestamp", kind="stable", ignore_index=True)


@pytest.fixture(scope="module")
def model(events):
    return nsad.train(events, SAMPLE.rules_path, attributes=SAMPLE.amounts)


def scored_alike(events, model, tmp_path, scheduler, **options):
    out, found = tmp_path / "cases", tmp_path / "found.parquet"
    folder = spread(events, tmp_path / "log")
    outcome = nsad.score_folder(folder, model, out, findings=found, scheduler=scheduler, **options)
    options.pop("on_progress", None)
    result = result_of(events, model, **options)
    assert len(list(out.iterdir())) > 1
    assert_same(pd.read_parquet(out), cases_table(result))
    assert_same(pd.read_parquet(found), findings_rows(result))
    assert outcome.totals.flagged == result.flagged.sum()
    return result


def test_a_later_export_with_all_that_depends_on_the_whole_log(events, model, tmp_path, scheduler):
    later = events[events["timestamp"] < "2025-10-01"].copy()
    later["timestamp"] = later["timestamp"].dt.floor("D")
    paying = later.index[later["activity"] == "Pay invoice"]
    later.loc[paying[::8], "resource"], later.loc[paying[1], "resource"] = "Routine", "Stranger"
    later.loc[paying[2], ["note", "fee"]] = "urgent", "7"
    allow = Register((Tick(parse_rule("Not Co-Existence[Emergency order, Refer to board]")),))

    result = scored_alike(later, model, tmp_path, scheduler, allow=allow, require=REQUIRED)

    causes = set(result.causes.index)
    assert {"New name: Stranger", *REQUIRED} <= causes and "New name: Routine" not in causes
    assert result.assessment.cuts.still_running.any()


def test_without_times_the_files_give_the_order(events, model, tmp_path, scheduler):
    scored_alike(events.drop(columns="timestamp"), model, tmp_path, scheduler)


def test_killing_a_worker_loses_nothing(events, model, tmp_path, scheduler):
    stages = ["Gathering cases", "Scoring"]

    def kill_one(progress):
        if progress.stage in stages and progress.done == 1:
            stages.remove(progress.stage)
            with Client(scheduler, set_as_default=False) as client:
                client.wait_for_workers(2)
                held = client.has_what()
                busiest = max(held, key=lambda worker: len(held[worker]))
                os.kill(client.run(os.getpid, workers=[busiest])[busiest], signal.SIGKILL)

    scored_alike(events, model, tmp_path, scheduler, on_progress=kill_one)
    assert not stages


def test_detect_trains_on_a_sample_and_counts_the_whole_log(
    events, model, tmp_path, scheduler, monkeypatch
):
    monkeypatch.setattr(sampling, "SAMPLE_EVENTS", 8000)
    monkeypatch.setattr(reading, "PROBE_ROWS", 3000)
    monkeypatch.setattr(ticks, "MANY_CASES", 5)
    monkeypatch.chdir(tmp_path)
    spread(events, tmp_path / "log")
    (tmp_path / "verdicts.csv").write_text("case,verdict\nPO-0001,anomaly\n")
    arguments = f"""detect log --scheduler {scheduler} --out cases --findings found.csv
        --save-model m.nsad --attribute amount --attribute paid --verdicts verdicts.csv""".split()
    arguments += ["--rules", str(SAMPLE.rules_path), "--labels", str(SAMPLE.labels_path)]
    said = CliRunner().invoke(main, arguments, catch_exceptions=False).output

    trained, cases = nsad.load_model("m.nsad"), pd.read_parquet("cases")
    assert_same(cases, nsad.score(events, trained, verdicts="verdicts.csv"))
    assert f"Cases flagged: {cases['flagged'].sum()} of 2,000." in said
    assert float(re.search(r"F1 ([\d.]+)", said)[1]) > 0.8
    labels = pd.read_csv(SAMPLE.labels_path).merge(cases, on="case", suffixes=("", " found"))
    assert not labels.query("kind == 'normal' and path.notna()")["flagged"].any()

    assert trained.model.vocabulary.activities == model.model.vocabulary.activities
    for table in ("steps", "pairs", "transitions"):
        pd.testing.assert_frame_equal(
            *(getattr(each.explainer.flow, table) for each in (trained, model))
        )
    log = nsad.read_log(events)
    assert all(one.recount(log) == one for one in trained.perspectives.values())
    assert trained.perspectives["people"].newcomers == model.perspectives["people"].newcomers
    keys = ["attribute", "step", "value"]
    values = (each.explainer.values.counts.set_index(keys).to_dict() for each in (trained, model))
    assert next(values) == next(values)


def test_a_failure_leaves_the_earlier_result_and_nothing_else(events, model, tmp_path, scheduler):
    folder, out = spread(events, tmp_path / "log"), tmp_path / "cases"
    out.mkdir()
    (out / "cases-00099.parquet").write_text("earlier")

    def cancel(progress):
        if (progress.stage, progress.done) == ("Scoring", 1):
            raise CancelledByUser

    options = {"findings": tmp_path / "found.csv", "scheduler": scheduler}
    with pytest.raises(CancelledByUser):
        nsad.score_folder(folder, model, out, on_progress=cancel, **options)
    assert sorted(tmp_path.iterdir()) == [out, folder]
    assert [path.read_text() for path in out.iterdir()] == ["earlier"]

    nsad.score_folder(spread(events.head(100), tmp_path / "short"), model, out, **options)
    assert [path.name for path in out.iterdir()] == ["cases-00000.parquet"]


def test_a_local_cluster_listens_on_loopback_alone(scheduler):
    with Client(scheduler, set_as_default=False) as client:
        processes = [os.getpid(), *client.run(os.getpid).values()]
    sockets = [one for pid in processes for one in psutil.Process(pid).net_connections()]
    assert {one.laddr.ip for one in sockets if one.status == "LISTEN"} == {"127.0.0.1"}
