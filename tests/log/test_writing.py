import io
import os
from functools import partial

import openpyxl
import pandas as pd
import pm4py
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nsad.errors import NsadError
from nsad.log.read.reader import read_log
from nsad.log.write.writer import log_bytes, table_bytes, write_batches, write_log, write_table

AWKWARD = ["NA", "007", "7", "=1+1", "'=x", "-5", "+a", "@x", "<b>&amp;", '="7"', "{=A1}", "注文"]
NAMES = st.sampled_from(AWKWARD) | st.text("aü '\",;|\t\n=", min_size=1, max_size=4).filter(
    lambda name: name == name.strip()
)
TIMES = st.integers(0, 10**12).map(lambda ms: pd.Timestamp(ms, unit="ms"))


@pytest.mark.parametrize("suffix", [".csv", ".csv.gz", ".xes", ".parquet", ".xlsx"])
@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.lists(st.tuples(NAMES, NAMES, TIMES, st.none() | NAMES), min_size=1, max_size=8))
def test_a_written_log_reads_back_the_same(read, suffix, rows):
    log = read_log(pd.DataFrame(rows, columns=["case", "activity", "timestamp", "resource"]))
    events = read(log_bytes(log, suffix)).events.reindex(columns=log.events.columns)
    cases = [row[0] for row in rows]
    expected = sorted(rows, key=lambda row: (cases.index(row[0]), row[2]))
    found = events.astype(object).where(events.notna(), None)
    assert list(found.itertuples(index=False, name=None)) == expected


@pytest.mark.filterwarnings("ignore:Install the optional")
def test_pm4py_reads_our_xes(read, tmp_path):
    content = "case,activity,timestamp,case:channel,case:owner\n"
    content += "NA,A <1>,2024-03-01T09:00+01:00,web,x\nNA,B,2024-03-02T09:00+01:00,web,y"
    write_log(read(content), tmp_path / "log.xes")
    (trace,) = pm4py.read_xes(str(tmp_path / "log.xes"), return_legacy_log_object=True)
    assert trace.attributes == {"concept:name": "NA", "channel": "web"}
    assert [(e["concept:name"], e["case:owner"]) for e in trace] == [("A <1>", "x"), ("B", "y")]
    assert trace[0]["time:timestamp"] == pd.Timestamp("2024-03-01T08:00Z")


def test_a_control_character_does_not_make_a_broken_xes(read):
    with pytest.raises(NsadError, match="U\\+000B"):
        log_bytes(read("case,activity\n1,A\vB"), ".xes")


def test_text_never_becomes_a_formula():
    frame = pd.DataFrame(
        {"=a": ["=1+1", "{=A1}", "x;=1"], "n": [-1.5, None, 2], "f": [True, False, True]}
    )
    assert (
        table_bytes(frame, ".csv") == b"'=a,n,f\n'=1+1,-1.5,true\n{=A1},,false\n\"x;=1\",2,true\n"
    )
    sheet = openpyxl.load_workbook(io.BytesIO(table_bytes(frame, ".xlsx"))).active
    assert [(c.value, c.data_type) for c in sheet["A"]] == [(t, "s") for t in ["=a", *frame["=a"]]]


def test_a_table_without_rows_keeps_its_header():
    assert table_bytes(pd.DataFrame(columns=["rule", "support"]), ".csv") == b"rule,support\n"


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "out.csv").mkdir()
    with pytest.raises(NsadError, match="Cannot write"):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / "out.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["out.csv"]


@pytest.mark.parametrize(
    ("suffix", "load"),
    [
        (".csv", pd.read_csv),
        (".csv.gz", pd.read_csv),
        (".parquet", pd.read_parquet),
        (".xlsx", partial(pd.read_excel, engine="openpyxl")),
    ],
)
def test_batches_make_one_table(suffix, load, tmp_path):
    batches = [
        pd.DataFrame({"rule": pd.Categorical(rules), "n": pd.array(numbers, int), "note": note})
        for rules, numbers, note in [([], [], None), (["b", "ü"], [1, 2], "x"), (["c"], [3], "y")]
    ]
    write_batches(iter(batches), tmp_path / f"out{suffix}")
    table = load(tmp_path / f"out{suffix}").to_dict("list")
    assert table == {"rule": ["b", "ü", "c"], "n": [1, 2, 3], "note": ["x", "x", "y"]}


@pytest.mark.parametrize("name", ["out.csv", "out.csv.gz", "out.parquet", "out.xlsx"])
def test_a_stream_that_breaks_off_leaves_the_old_file(name, tmp_path):
    def batches():
        yield pd.DataFrame({"a": [1]})
        raise KeyboardInterrupt

    (tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_batches(batches(), tmp_path / name)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "old")]


def test_a_file_is_synced_before_it_takes_its_name_and_its_folder_after(tmp_path, monkeypatch):
    target, synced = tmp_path / "out.csv", []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append((os.fstat(file), target.exists())))
    write_table(pd.DataFrame({"a": [1]}), target)
    (draft, named_before), (folder, named_after) = synced
    assert (draft.st_ino, draft.st_size, named_before) == (target.stat().st_ino, 4, False)
    assert (folder.st_ino, named_after) == (tmp_path.stat().st_ino, True)


def excel_rows(frame):
    return list(openpyxl.load_workbook(io.BytesIO(table_bytes(frame, ".xlsx"))).active.values)[1:]


def test_excel_takes_a_full_cell_and_refuses_to_cut_a_longer_one():
    assert excel_rows(pd.DataFrame({"a": ["x" * 32_767], "b": 1})) == [("x" * 32_767, 1)]
    with pytest.raises(NsadError, match="Row 3, column 1 has 32,768 characters"):
        excel_rows(pd.DataFrame({"a": ["x", "x" * 32_768], "b": 1}))


@pytest.mark.parametrize("dtype", ["int64", "Int64", "uint64", "category", object])
def test_excel_keeps_every_digit_of_a_long_number(dtype):
    ids = pd.Series([1234567890123456789, 999_999_999_999_999], dtype=dtype)
    assert excel_rows(ids.to_frame()) == [("1234567890123456789",), (999_999_999_999_999,)]


def test_excel_keeps_text_that_looks_like_its_own_markup():
    texts = ["<r><t>a</t></r>", "<r>&</r>", "http://example.org/" + "a" * 3000]
    assert excel_rows(pd.DataFrame({"a": texts})) == [(text,) for text in texts]


def test_excel_refuses_more_rows_than_a_sheet_holds(tmp_path):
    with pytest.raises(NsadError, match="1,048,575 rows"):
        write_batches([pd.DataFrame({"a": range(n)}) for n in (1, 2**20 - 1)], tmp_path / "a.xlsx")
