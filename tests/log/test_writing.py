import io
import os
from functools import partial
from xml.etree import ElementTree

import openpyxl
import pandas as pd
import pm4py
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from nsad.errors import NsadError
from nsad.log.read.reader import read_log
from nsad.log.write import text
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


def test_xes_shows_a_control_character_as_its_sign_but_renames_no_activity(read):
    frame = pd.DataFrame({"case": ["1"], "activity": "A", "case:a\x01": "x\vy\0\uffff\r\n<z"})
    (trace,) = ElementTree.fromstring(log_bytes(read_log(frame), ".xes")).findall("{*}trace")
    assert trace[1].attrib == {"key": "a␁", "value": "x␋y␀\ufffd\r\n<z"}
    with pytest.raises(NsadError, match=r"activity 'A\\x0bB' holds the character U\+000B"):
        log_bytes(read("case,activity\n1,A\vB"), ".xes")


def test_xes_declares_the_extension_of_each_standard_key(read):
    log = read("case,activity,timestamp,resource,lifecycle:transition\n1,A,2024-03-01,x,complete")
    xes = ElementTree.fromstring(log_bytes(log, ".xes"))
    used = {element.get("key").partition(":")[0] for element in xes.iterfind(".//*[@key]")}
    assert used == {"concept", "time", "org", "lifecycle"}
    assert used <= {extension.get("prefix") for extension in xes.findall("{*}extension")}


def test_xes_keeps_types_and_cases_whole_across_batches(read, monkeypatch):
    monkeypatch.setattr(text, "_BATCH_CELLS", 12)  # two events
    frame = pd.DataFrame(
        {
            "case": list("1111122"),
            "activity": list("ABCDEAB"),
            "case:big": [2**62 + 1] * 5 + [0] * 2,
            "share": [0.1, None, float("inf"), 1e-300, 2, 3, 4],
            "late": [True, False] * 3 + [True],
            "case:owner": [None, *"xxxxyy"],
        }
    )
    log = read_log(frame)
    assert_frame_equal(read(log_bytes(log, ".xes")).events, log.events, check_like=True)


# The clocks go back between the first two rows.
STARTS_AND_OFFSETS = """case,activity,lifecycle,timestamp
1,A,start,2024-10-27T02:30:00+02:00
1,A,complete,2024-10-27T02:10:00.250+01:00
1,B,complete,2024-10-28T00:00:00-03:30
"""


@pytest.mark.parametrize("suffix", [".csv", ".xes", ".xlsx", ".parquet"])
def test_exports_keep_the_files_clock_and_start_times(read, suffix):
    first = read(log_bytes(read(STARTS_AND_OFFSETS), suffix))
    for log in (first, read(log_bytes(first, suffix))):
        assert log.trace(0) == ["A", "B"]
        assert log.attributes == ["start_timestamp"]
        assert list(log.local_times) == times("2024-10-27 02:10:00.25", "2024-10-28 00:00")
        assert list(log.events["timestamp"]) == times(
            "2024-10-27 01:10:00.25Z", "2024-10-28 03:30Z"
        )
        assert list(log.start_times) == times("2024-10-27 00:30Z", None)


def test_csv_spells_times_as_the_file_did(read):
    assert log_bytes(read(STARTS_AND_OFFSETS), ".csv").decode().splitlines() == [
        "case,activity,timestamp,start_timestamp",
        "1,A,2024-10-27 02:10:00.250+01:00,2024-10-27 01:30:00+01:00",
        "1,B,2024-10-28 00:00:00.000-03:30,",
    ]


def test_parquet_keeps_times_typed_with_their_offsets_beside_them(read):
    table = pd.read_parquet(io.BytesIO(log_bytes(read(STARTS_AND_OFFSETS), ".parquet")))
    assert list(table["timestamp"]) == times("2024-10-27 01:10:00.25Z", "2024-10-28 03:30Z")
    assert list(table["nsad:offset"].dt.total_seconds()) == [3600, -3.5 * 3600]
    assert list(table["start_timestamp"]) == times("2024-10-27 00:30Z", None)


@pytest.mark.parametrize("suffix", [".csv", ".xes", ".xlsx", ".parquet"])
def test_a_files_own_start_column_is_not_doubled(read, suffix):
    log = read("case,activity,Start,End\n1,A,25.03.2024 09:00,25.03.2024 10:00")
    again = read(log_bytes(log, suffix))
    assert (again.attributes, list(again.start_times)) == (["Start"], times("2024-03-25 09:00"))


def times(*spelled):
    return [pd.Timestamp(time) for time in spelled]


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
    assert excel_rows(pd.DataFrame({"a": texts})) == list(zip(texts, strict=True))


def test_excel_refuses_more_rows_than_a_sheet_holds(tmp_path):
    with pytest.raises(NsadError, match="1,048,575 rows"):
        write_batches([pd.DataFrame({"a": range(n)}) for n in (1, 2**20 - 1)], tmp_path / "a.xlsx")
