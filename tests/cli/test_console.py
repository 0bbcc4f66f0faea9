import io

from nsad.cli.console import progress_bar
from nsad.progress import Progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def shown_on(stream, monkeypatch):
    monkeypatch.setattr("sys.stderr", stream)
    with progress_bar() as on_progress:
        on_progress(Progress("Learning", 1, 300, loss=0.5))
        on_progress(Progress("Scoring", 1, 7))
    return stream.getvalue()


def test_a_terminal_gets_a_bar_for_each_stage(monkeypatch):
    shown = shown_on(Terminal(), monkeypatch)
    assert all(text in shown for text in ("Learning", "/300", "Scoring", "/7"))


def test_a_log_file_gets_none(monkeypatch):
    assert shown_on(io.StringIO(), monkeypatch) == ""
