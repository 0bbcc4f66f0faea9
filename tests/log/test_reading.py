"""Sources, archives, limits, and damage of any kind."""

import bz2
import contextlib
import gzip
import io
import random
import tomllib
import zipfile

import pandas as pd
import pytest

from nsad.bundle import BUNDLE
from nsad.errors import NsadError
from nsad.log import limits
from nsad.log.read.reader import read_log
from nsad.log.write.writer import log_bytes

CSV = b"""case,activity,timestamp,resource
1,A,25.03.2024 09:00,x
1,B,26.03.2024 09:00,y
2,A,27.03.2024 09:00,x
"""


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def test_archives(traces):
    clutter = {"__MACOSX/._log.csv": "x", "README.txt": "x"}
    for data in (
        gzip.compress(CSV),
        zipped({"a/log.csv": CSV, **clutter}),
        zipped({"a": gzip.compress(CSV)}),
    ):
        assert traces(data) == {"1": ["A", "B"], "2": ["A"]}


def test_a_data_frame_with_float_ids_mixed_objects_and_an_index():
    times = pd.to_datetime(["2024-03-02", "2024-03-01"]).tz_localize("Europe/Berlin")
    frame = pd.DataFrame(
        {"case:concept:name": 7.0, "concept:name": ["B", 1], "time:timestamp": times}
    )
    log = read_log(frame.set_index("case:concept:name"))
    assert (list(log.case_ids), log.trace(0)) == (["7"], ["1", "B"])
    assert log.events["timestamp"][0].isoformat() == "2024-02-29T23:00:00+00:00"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\n \n", "is empty"),
        (zipped({"a.csv": CSV, "b.csv": CSV}), "must hold one log"),
        (bz2.compress(CSV), "only zip and gzip"),
        (b"\xd0\xcf\x11\xe0", "password"),
        (b"<!DOCTYPE html><html></html>", "HTML"),
        (b'{"ocel:events": {}}', "object-centric"),
        (b'{"objectTypes": []}', "object-centric"),
        (b"<log><object-types/></log>", "object-centric"),
        (b"SQLite format 3\0 CREATE TABLE event_object", "object-centric"),
    ],
)
def test_other_files_are_refused_for_what_they_are(read, content, cause):
    with pytest.raises(NsadError, match=cause):
        read(content)


def test_a_path_is_only_ever_a_path(tmp_path):
    (tmp_path / "log.csv").write_bytes(CSV)
    with pytest.raises(NsadError, match="web address"):
        read_log((tmp_path / "log.csv").as_uri())
    with pytest.raises(NsadError, match="Cannot read 'absent.csv'"):
        read_log(tmp_path / "absent.csv")


@pytest.mark.parametrize("suffix", [".csv", ".xes", ".parquet"])
@pytest.mark.parametrize(
    ("limit", "needed"), [("MAX_EVENTS", 3), ("MAX_ACTIVITIES", 2), ("MAX_CASE_LENGTH", 2)]
)
def test_limits(read, monkeypatch, suffix, limit, needed):
    data = log_bytes(read(CSV), suffix)
    monkeypatch.setattr(limits, limit, needed)
    assert len(read(data)) == 2
    monkeypatch.setattr(limits, limit, needed - 1)
    with pytest.raises(NsadError, match=f"more than {needed - 1} "):
        read(data)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped({"log.csv": data})])
def test_the_size_limit_holds_for_what_an_archive_unpacks_to(read, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    with pytest.raises(NsadError, match="10,000 bytes"):
        read(pack(CSV + b"\n" * 10_000))


@pytest.mark.parametrize("suffix", [".csv", ".xes", ".xes.gz", ".xlsx", ".parquet", ".zip"])
def test_random_damage_gives_a_log_or_a_message(read, suffix):
    whole = {".csv": CSV, ".zip": zipped({"log.csv": CSV})}.get(suffix) or log_bytes(
        read(CSV), suffix
    )
    chance, refused = random.Random(0), 40
    for _ in range(refused):
        start = chance.randrange(len(whole))
        junk = bytes(chance.choices(b'\0\n",;<>/:.09A\xff', k=chance.randrange(4)))
        with contextlib.suppress(NsadError):
            log = read(whole[:start] + junk + whole[start + chance.randrange(4) :])
            assert log.events[["case", "activity"]].notna().all(axis=None)
            refused -= 1
    assert refused > 0


def test_the_pages_take_files_up_to_the_limit():
    config = tomllib.loads((BUNDLE / ".streamlit" / "config.toml").read_text())
    assert config["server"]["maxUploadSize"] * 2**20 == limits.MAX_BYTES
