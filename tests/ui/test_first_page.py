import subprocess
import sys
from types import SimpleNamespace

import pytest
from streamlit import config
from streamlit.testing.v1 import AppTest

from nsad.bundle import BUNDLE

PAGES = sorted((BUNDLE / "pages").glob("*.py"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_server_open_to_the_network_asks_for_a_passcode_on_every_page(
    page, tmp_path, monkeypatch
):
    """As after `streamlit run app.py --server.address 0.0.0.0`; nothing here really listens."""
    monkeypatch.setenv("NSAD_WORKSPACE", str(tmp_path))
    monkeypatch.delenv("NSAD_PASSCODE", raising=False)
    options = config.get_option
    monkeypatch.setattr(
        "streamlit.get_option", lambda key: "0.0.0.0" if key == "server.address" else options(key)
    )
    request = SimpleNamespace(headers={"Host": "localhost"}, cookies={})
    monkeypatch.setattr("streamlit.context", request)
    app = AppTest.from_file(page, default_timeout=120).run()
    assert [title.value for title in app.title] == ["Welcome to nsad"]
    assert [box.label for box in app.text_input] == ["Passcode"]


def test_no_page_needs_torch_or_pm4py_to_open():
    script = """
import importlib, pkgutil, sys, nsad.ui
for module in pkgutil.walk_packages(nsad.ui.__path__, "nsad.ui."):
    importlib.import_module(module.name)
print(sorted({"torch", "pm4py", "nsad.ui.shared.shell"} & set(sys.modules)))
"""
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert loaded.stdout.strip() == "['nsad.ui.shared.shell']"
