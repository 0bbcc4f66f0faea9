"""Small awkward files, each with its right traces or the gist of its refusal."""

import json
from pathlib import Path

import pytest

from nsad.errors import NsadError
from nsad.log.read.options import ReadOptions
from nsad.log.read.reader import read_log
from nsad.log.read.source import Upload

FOLDER = Path(__file__).parent / "intake"
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", [name for name in EXPECTED if "cases" in EXPECTED[name]])
def test_is_read(name):
    log = read_log(FOLDER / name, ReadOptions(**EXPECTED[name].get("options", {})))
    assert {case: log.trace(i) for i, case in enumerate(log.case_ids)} == EXPECTED[name]["cases"]


@pytest.mark.parametrize("name", [name for name in EXPECTED if "cases" not in EXPECTED[name]])
def test_is_refused(name):
    with pytest.raises(NsadError) as refusal:
        read_log(Upload("log", (FOLDER / name).read_bytes()))
    message = str(refusal.value).lower()
    assert any(word in message for word in EXPECTED[name]["refusal_mentions_one_of"])
