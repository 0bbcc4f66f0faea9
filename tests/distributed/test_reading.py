"""The parts of a folder, put together again, are the log that one file gives."""

import pandas as pd
import pytest
from distributed import Client

import nsad
from nsad.distributed import folder, reading, sampling
from nsad.distributed.folder import Folder
from nsad.distributed.parts import reunited
from nsad.distributed.survey import Survey
from nsad.log.read.options import GUESS, ChoiceNeeded, ReadOptions
from nsad.progress import ignore_progress
from tests.distributed.folders import spread


@pytest.fixture
def read(scheduler, monkeypatch):
    monkeypatch.setattr(folder, "PIECE_ROWS", 300)
    monkeypatch.setattr(reading, "PROBE_ROWS", 200)
    with Client(scheduler, set_as_default=False) as client:
        yield lambda path, options=GUESS: reading.read_folder(
            client, Folder.at(path), options, GUESS, ignore_progress
        )


def parts_of(log):
    return [future.result() for future in log.parts.futures]


def events_of(traces):
    rows = [(f"c{case}", step) for case, trace in enumerate(traces) for step in trace]
    events = pd.DataFrame(rows, columns=["Order no", "Activity"])
    return events.assign(Time=pd.Timestamp("2025-03-01") + pd.to_timedelta(events.index, "h"))


def test_what_only_some_cases_show_holds_for_every_part(read, tmp_path):
    events = events_of(["ab"] * 500 + ["ar"] * 12 + ["arr"]).assign(lifecycle="complete")
    events.loc[events.index[events["Activity"] == "r"][:-1], "lifecycle"] = "start"
    events.loc[1001, "Resource"] = "The only name"
    events["Time"] = events["Time"].dt.strftime("%d/%m/%Y %H:%M")
    events.loc[6, "Order no"] = " c3 "

    parts = parts_of(read(spread(events, tmp_path / "log"), ReadOptions(transition="lifecycle")))

    whole = nsad.read_log(events, transition="lifecycle")
    assert len(parts) > 1 and whole.activities == ["a", "b", "r", "r+start"]
    assert all(part.as_log().start_times is not None for part in parts)
    pd.testing.assert_frame_equal(reunited(parts).events, whole.events, check_categorical=False)


def test_files_that_differ_are_one_table(read, tmp_path):
    for name, table in {
        "site=North%20End/a.parquet": {"case": [7, 8], "activity": ["a", "a"]},
        "site=South/000000_0": {"activity": ["b", "b"], "case": ["7", "x"], "paid": [1.5, None]},
        "_temporary/b.parquet": {"case": [9], "activity": ["c"]},
    }.items():
        (tmp_path / name).parent.mkdir()
        pd.DataFrame(table).to_parquet(tmp_path / name)
    (tmp_path / "notes.txt").write_text("Exported on Monday")

    log = reunited(parts_of(read(tmp_path)))

    assert log.events[["case", "activity", "site"]].to_numpy().tolist() == [
        ["7", "a", "North End"],
        ["7", "b", "South"],
        ["8", "a", "North End"],
        ["x", "b", "South"],
    ]
    assert log.events["paid"].count() == 1
    assert "left out: 'notes.txt'" in Folder.at(tmp_path).notes[-1]


def test_a_bad_row_is_named_with_its_file_and_left_out_only_on_request(read, tmp_path):
    events = events_of(["ab"] * 500)
    events.loc[602, "Activity"] = None
    spread(events, tmp_path / "log")
    with pytest.raises(ChoiceNeeded, match="row 3 of 'part.11.parquet' has no activity") as caught:
        read(tmp_path / "log")
    assert caught.value.option == "skip_bad_rows"
    parts = parts_of(read(tmp_path / "log", ReadOptions(skip_bad_rows=True)))
    assert sum(len(part.events) for part in parts) == 999


def test_the_sample_keeps_what_is_rare_and_leaves_it_rare(read, tmp_path, monkeypatch):
    events = events_of(["abc"] * 1000 + ["axc"] * 3 + ["acb", "ab"]).assign(Resource="Desk")
    events.loc[4, "Resource"] = "Deputy"
    monkeypatch.setattr(sampling, "SAMPLE_EVENTS", 300)
    samples = []
    for files in (2, 7):
        parts = read(spread(events, tmp_path / str(files), files)).parts
        survey = parts.total("", Survey.of, Survey.total)
        samples.append(sampling.Sample.choose(parts, survey, ["resource"], []).fetch(parts))
    sample, other = samples

    assert list(sample.case_ids) == list(other.case_ids) and 70 < len(sample) < 130
    traces = pd.Series(["".join(sample.trace(case)) for case in range(len(sample))])
    assert set(traces) >= {"axc", "acb"}
    assert traces.value_counts().drop("abc").max() == 1
    assert (sample.events["resource"] == "Deputy").sum() == 1
