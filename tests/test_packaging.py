"""The wheel alone, unpacked far from the checkout, holds the whole product."""

import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

CHECKOUT = Path(__file__).parents[1]
PROBE = """
from nsad.bundle import BUNDLE
from nsad.evaluation.samples import SAMPLES
print(BUNDLE)
print(SAMPLES["hospital"].log_path.exists())
"""


def test_the_wheel_carries_the_pages_the_samples_and_the_package_data(tmp_path, monkeypatch):
    monkeypatch.chdir(CHECKOUT)
    [wheel] = WheelBuilder(str(CHECKOUT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    package = tmp_path / "site" / "nsad"

    def files(folder, *patterns):
        found = (path for pattern in patterns for path in folder.glob(pattern))
        return {path.relative_to(folder) for path in found}

    bundled = ("app.py", "pages/*.py", ".streamlit/config.toml", "sample_logs/*")
    assert files(package / "bundled", *bundled) == files(CHECKOUT, *bundled)
    assert files(package, "**/*.html", "**/*.css") == files(
        CHECKOUT / "nsad", "**/*.html", "**/*.css"
    )

    probe = subprocess.check_output([sys.executable, "-c", PROBE], cwd=package.parent, text=True)
    assert probe.splitlines() == [str(package.resolve() / "bundled"), "True"]


def test_everything_that_the_wheel_asks_for_is_pinned_within_its_range():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]

    def pins(name):
        lines = (CHECKOUT / name).read_text().splitlines()
        return dict(line.split("==") for line in lines if not line.startswith(("-r", "#")))

    def ranges(lines):
        return {each.name: each.specifier for each in map(Requirement, lines)}

    needed, extra = (
        ranges(project["dependencies"]),
        ranges(project["optional-dependencies"]["dask"]),
    )
    assert needed.keys() == pins("requirements.txt").keys()
    pinned = pins("requirements.txt") | pins("requirements-dev.txt")
    for name, allowed in (needed | extra).items():
        assert pinned[name] in allowed, name
        assert {bound.operator for bound in allowed} - {"<"} == {">="}, name
