import json
from pathlib import Path

import pytest

import nsad
from nsad.workspace.history.history import History
from nsad.workspace.project_store import ProjectStore
from nsad.workspace.views.outcome import scored_outcome

HERE = Path(__file__).parent
MODELS = sorted(HERE.glob("format-*/*.nsad"))


def expected(folder, what):
    return json.loads((folder / "expected.json").read_text(encoding="utf-8"))[what]


def flags(log, model):
    cases = nsad.score(log, model)
    return cases["case"][cases["flagged"]].tolist()


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_model_keeps_its_flags_also_when_saved_again(path, tmp_path):
    nsad.save_model(nsad.load_model(path), tmp_path / path.name)
    model, then = nsad.load_model(tmp_path / path.name), expected(path.parent, "flags of models")
    assert {log: flags(path.with_name(log), model) for log in then[path.name]} == then[path.name]


def test_a_project_of_format_2_keeps_its_flags_and_its_history(tmp_path):
    folder = HERE / "format-2"
    project = ProjectStore(tmp_path).import_project(
        (folder / "purchasing.nsadproject").read_bytes()
    )
    outcome = scored_outcome(project, project.latest_run())
    assert list(outcome.log.case_ids[outcome.flagged]) == expected(folder, "flags of the project")
    standing = History(project).findings().query("state == 'open'")[["case", "cause"]]
    assert sorted(standing.to_numpy().tolist()) == expected(folder, "open in the history")
