"""What happens to the server under an open page: a bad disk, a restart, Ctrl+C."""

import os
import resource
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from nsad.workspace.project_store import ProjectStore
from tests.browser.driver import PATIENCE_SECONDS, Server

ORDERS = b"case,activity\n" + b"".join(b"%d,Open\n%d,Close\n" % (n, n) for n in range(9))


class Unprivileged(Server):
    """Bound by the permissions of files, as root is not."""

    def command(self):
        drop = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        return [*drop, *super().command()]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Unprivileged(tmp_path_factory.mktemp("mishaps") / "workspace", "open sesame") as server:
        yield server


@contextmanager
def full(server):
    """No byte can be written to any file, but files can be removed."""
    limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)


@contextmanager
def read_only(server):
    modes = {path: path.stat().st_mode for path in [server.workspace, *server.workspace.rglob("*")]}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    try:
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


def refusal(user):
    dialog = user.page.get_by_role("dialog").filter(has_text="That did not work")
    message = dialog.get_by_role("alert").inner_text()
    dialog.get_by_role("button", name="Close").click()
    expect(dialog).to_have_count(0)
    return message


@pytest.mark.parametrize("trouble", [full, read_only])
def test_a_new_tab_on_a_bad_disk_exports_and_says_what_cannot_be_saved(
    new_user, server, trouble, tmp_path
):
    user = new_user(server)
    user.enter()
    user.load_file("Orders.csv", ORDERS)
    with trouble(server):
        user.new_tab()
        user.visit("Load")
        user.expand("Start a new project")
        user.click("Try “Purchasing”")
        assert "cannot be" in refusal(user)

        user.go("Projects")
        assert ProjectStore(tmp_path).import_project(user.download("Export")).name == "Orders.csv"
        user.click("Delete")
        user.click("Delete for good")
        if trouble is full:
            user.sees("No log yet")
        else:
            assert "cannot be deleted" in refusal(user)


def test_downloads_work_on_pages_left_open_over_a_restart(new_user, tmp_path):
    with Server(tmp_path / "workspace") as server:
        user = new_user(server)
        user.enter()
        user.load_file("Orders.csv", ORDERS)
        user.wait_for_results()
        user.go("Review")
        user.tab("Download")
        cases = user.download("CSV")
        review = user.new_tab()
        user.visit("Projects")
        user.sees("Export")
        user.settle()

        user.sit_through_restart()
        assert user.download("Export").startswith(b"SQLite")
        user.page = review
        assert user.download("CSV") == cases


def test_ctrl_c_during_training_ends_the_app_in_good_order(new_user, tmp_path):
    program = [Path(__file__).with_name("endless_app.py")]
    with Server(tmp_path / "workspace", program=program) as server:
        user = new_user(server)
        user.enter()
        user.load_file("Orders.csv", ORDERS)
        user.sees("Multiplying")
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(PATIENCE_SECONDS) == 0
