from pathlib import Path

import pandas as pd
import pytest

from nsad.errors import NsadError
from nsad.log.read.reader import read_log
from nsad.storage import log_file
from nsad.storage.log_file import dump_log, restore_log


@pytest.fixture
def log():
    times = pd.to_datetime(["2024-03-01T09:00Z", "2984-03-01T09:00Z", "2024-03-02T09:00Z"])
    frame = {"case": ["b", "b", "007"], "activity": ["Pay", "Order", "Pay"], "timestamp": times}
    frame |= {"resource": ["x", None, "y"], "n": pd.array([1, None, 3]), "blank": None}
    return read_log(pd.DataFrame(frame))


def test_a_log_is_restored_exactly(log):
    restored = restore_log(dump_log(log))
    pd.testing.assert_frame_equal(restored.events, log.events)
    assert (restored.notes, restored.options) == (log.notes, log.options)


def test_version_1_still_opens(log):
    restored = restore_log((Path(__file__).parent / "stored-log-1.parquet").read_bytes())
    pd.testing.assert_frame_equal(restored.events, log.events)


def test_a_newer_version_is_refused(log, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(log_file, "VERSION", log_file.VERSION + 1)
        data = dump_log(log)
    with pytest.raises(NsadError, match="newer version"):
        restore_log(data)


def test_damage_is_refused(log):
    data = dump_log(log)
    for damaged in (b"", data[:-9], data.replace(b"Order", b"Ordex", 1), log.events.to_parquet()):
        with pytest.raises(NsadError, match="damaged"):
            restore_log(damaged)
