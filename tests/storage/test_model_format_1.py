import json
from pathlib import Path

import pytest

import nsad

FOLDER = Path(__file__).with_name("format-1")
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))["flags of models"]


def flags(log, model):
    cases = nsad.score(FOLDER / log, model)
    return cases["case"][cases["flagged"]].tolist()


@pytest.mark.parametrize("name", EXPECTED)
def test_a_model_keeps_its_flags_also_when_saved_again(name, tmp_path):
    nsad.save_model(nsad.load_model(FOLDER / name), tmp_path / name)
    model = nsad.load_model(tmp_path / name)
    assert {log: flags(log, model) for log in EXPECTED[name]} == EXPECTED[name]
