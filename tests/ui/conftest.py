import sys

import pytest


@pytest.fixture(autouse=True)
def main_module(monkeypatch):
    """Streamlit makes a page `__main__`, which a later test's child process would then run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
