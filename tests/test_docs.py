"""The examples in the manual run, and print what the manual says."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import nsad
from nsad.cli import main
from nsad.evaluation.samples import FOLDER

DOCS = Path(__file__).parents[1] / "docs"
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.fixture(autouse=True)
def beside_the_samples(tmp_path, monkeypatch):
    shutil.copytree(FOLDER, tmp_path / FOLDER.name)
    monkeypatch.chdir(tmp_path)


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def blocks(name, language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", page(name), re.S | re.M))


def test_command_examples():
    _, *examples = re.split(r"^\$ nsad ", blocks("commands.md", "console"), flags=re.M)
    assert examples
    for example in examples:
        command, _, expected = example.replace("\\\n", "").partition("\n")
        printed = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False).output
        assert doctest.OutputChecker().check_output(expected, printed, LOOSELY), printed


def test_python_examples():
    examples = doctest.DocTestParser().get_doctest(blocks("python.md", "pycon"), {}, "", None, 0)
    results = doctest.DocTestRunner(optionflags=LOOSELY).run(examples)
    assert results.attempted and not results.failed


def test_every_option_and_function_is_documented():
    flags = {
        flag
        for command in main.commands.values()
        for parameter in command.params
        for flag in parameter.opts
        if flag.startswith("--")
    }
    assert flags - set(re.findall(r"--[\w-]+", page("commands.md"))) == set()
    assert [name for name in nsad.__all__ if f"`{name}" not in page("python.md")] == []
