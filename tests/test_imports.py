"""Imports point one way, and the slow libraries load only for the work that needs them."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import nsad
from nsad.evaluation.samples import SAMPLES

PACKAGE = Path(nsad.__file__).parent
# Each may import only those before it.
LAYERS = [
    "bundle",
    "errors",
    "progress",
    "cores",
    "log",
    "declare",
    "feedback",
    "neural",
    "detection",
    "storage",
    "evaluation",
    "analysis",
    "report",
    "distributed",
    "workspace",
    "api",
    "__init__",
    "ui",
    "cli",
    "__main__",
]
USERS_OF = {
    "torch": {"neural", "detection", "storage"},
    "ltn": {"neural"},
    "streamlit": {"ui"},
    "click": {"cli"},
    "dask": {"distributed"},
    "distributed": {"distributed"},
}


def imports():
    """(file, its layer, imported module) for every import in the package, in functions too."""
    for path in sorted(PACKAGE.rglob("*.py")):
        layer = Path(path.relative_to(PACKAGE).parts[0]).stem
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, layer, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path} has a relative import"
                yield from ((path, layer, f"{node.module}.{alias.name}") for alias in node.names)


def layer_of(module):
    part = [*module.split("."), ""][1]
    return part if part in LAYERS else "__init__"


def test_imports_point_one_way():
    upward = [
        f"{path} imports {module}"
        for path, layer, module in imports()
        if module.split(".")[0] == "nsad" and LAYERS.index(layer_of(module)) > LAYERS.index(layer)
    ]
    assert upward == []


def test_libraries_stay_in_their_layers():
    strays = [
        f"{path} imports {module}"
        for path, layer, module in imports()
        if layer not in USERS_OF.get(module.split(".")[0], LAYERS)
    ]
    assert strays == []


def loaded_by(*arguments):
    command = [sys.executable, "-X", "importtime", *map(str, arguments)]
    timings = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in timings.splitlines()}


def test_help_loads_no_numerical_library():
    assert loaded_by("-m", "nsad", "detect", "--help") & {"click", "numpy", "tqdm"} == {"click"}


@pytest.mark.parametrize(
    "command", [["convert"], ["mine"], ["check", "--rules", SAMPLES["paper"].rules_path]]
)
def test_commands_that_do_not_train_load_no_slow_library(command, tmp_path):
    loaded = loaded_by(
        "-m", "nsad", *command, SAMPLES["paper"].log_path, "--out", tmp_path / "a.csv"
    )
    assert loaded & {"pandas", "torch", "pm4py", "streamlit"} == {"pandas"}


def test_the_detector_loads_neither_pm4py_nor_streamlit():
    loaded = loaded_by("-c", "import nsad.api, nsad.cli.outputs, nsad.storage.model_file")
    assert loaded & {"torch", "pm4py", "streamlit"} == {"torch"}
