"""A room as it is really served: on every interface, or behind nginx."""

import re
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Listener, Server

MANUAL = Path(__file__).parents[2] / "docs" / "workshop.md"
# Past the megabyte that nginx lets through by default.
ORDERS = b"case,activity,note\n1,Open,%b\n1,Close,%b\n" % (b"a" * 600_000, b"b" * 600_000)
NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .;
    fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; {location} }}
}}
"""


class Nginx(Listener):
    """In front of a server, set up as the manual says but for the headers to `leave_out`."""

    def __init__(self, path, server, folder, leave_out=()):
        super().__init__()
        self.path, self.folder = path, folder
        lines = re.search(r"(?s)```nginx(.*?)```", MANUAL.read_text())[1].splitlines()
        location = "\n".join(line for line in lines if set(line.split()).isdisjoint(leave_out))
        location = location.replace("http://127.0.0.1:8501", server.url)
        (folder / "nginx.conf").write_text(NGINX.format(port=self.port, location=location))

    def spawn(self):
        return subprocess.Popen([self.path, "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"])


@pytest.fixture(scope="module")
def loopback(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("proxied") / "workspace") as server:
        yield server


def come_in(user, server):
    user.visit("Load")
    expect(user.page.get_by_role("textbox", name="Passcode")).to_be_visible()
    user.give_passcode(server.printed_passcode())
    user.sees("No log yet")


def load_and_export(user):
    user.load_file("Orders.csv", ORDERS)
    user.go("Projects")
    assert user.download("Export").startswith(b"SQLite")


def test_on_every_interface_a_generated_passcode_lets_visitors_in_and_outlives_a_restart(
    new_user, tmp_path
):
    with Server(tmp_path / "workspace", host="0.0.0.0") as server:
        first, second = new_user(server), new_user(server)
        first.url = server.url.replace("127.0.0.1", "127.0.0.2")  # closed to a loopback server
        come_in(first, server)
        load_and_export(first)
        come_in(second, server)

        passcode = server.printed_passcode()
        first.sit_through_restart()
        assert server.printed_passcode() == passcode
        first.go("Load")
        expect(first.page.get_by_test_id("stSidebar")).to_contain_text("Orders.csv")


@pytest.mark.parametrize("leave_out", [(), ("Host", "X-Forwarded-For")], ids=["manual", "bare"])
def test_behind_nginx_the_passcode_is_asked_and_typos_hold_up_nobody_else(
    new_user, program, loopback, tmp_path, leave_out
):
    with Nginx(program("nginx"), loopback, tmp_path, leave_out) as proxy:
        clumsy, careful = new_user(proxy), new_user(proxy)
        careful.visit("Load")
        careful.sees("Ask your host")
        clumsy.visit()
        clumsy.guess_until_held_up(seconds=4)
        careful.give_passcode(loopback.printed_passcode())
        expect(careful.main).not_to_contain_text("Too many")
        careful.sees("No log yet")
        load_and_export(careful)


@pytest.mark.parametrize("at_once", [False, True])
def test_two_tabs_that_both_ask_for_the_passcode_are_one_visitor(new_user, room, at_once):
    user = new_user()
    user.visit()
    user.sees("Ask your host")
    second = user.new_tab()
    if at_once:  # neither tab has seen the other's cookie
        user.context.clear_cookies()
    user.enter()
    user.load_file("Orders.csv", b"case,activity\n1,Open\n1,Close\n")

    user.page = second
    user.give_passcode(room.passcode)
    expect(user.page.get_by_test_id("stSidebar")).to_contain_text("Orders.csv")
    user.page.reload()
    expect(user.page.get_by_test_id("stSidebar")).to_contain_text("Orders.csv")
