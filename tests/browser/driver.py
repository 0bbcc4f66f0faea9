"""Starts the app and uses it as a person would. The page benchmark shares this."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from playwright.sync_api import TimeoutError, expect

# Generous, as training shares the machine with the browser. Lower it to see a failure sooner.
PATIENCE_SECONDS = int(os.environ.get("NSAD_TEST_PATIENCE", "180"))
expect.set_options(timeout=PATIENCE_SECONDS * 1000)

# Until the server answers a click, the page looks as idle as before it.
TRACK_ANSWERS = """
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (data) {
    window.unanswered = true;
    this.addEventListener('message', () => { window.unanswered = false; }, { once: true });
    send.call(this, data);
};
"""


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)


def launch_chromium(playwright):
    """None if there is no Chromium on PATH."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    return path and playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Listener:
    """A program that listens on a free port, and is reached by loopback."""

    def __init__(self):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        return self.start()

    def start(self):
        self.process = self.spawn()
        try:
            wait_until(self._is_listening)
        except AssertionError:
            self.kill()
            raise
        return self

    def _is_listening(self):
        assert self.process.poll() is None, "It did not start."
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", self.port)) == 0

    def __exit__(self, *_):
        self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()


class Server(Listener):
    """`nsad app`."""

    def __init__(self, workspace, passcode="", program=("-m", "nsad"), host="127.0.0.1"):
        super().__init__()
        self.workspace, self.passcode = Path(workspace), passcode
        self.program, self.host = program, host
        self.terminal = self.workspace.with_name(f"terminal-{self.port}.txt")

    def command(self):
        options = ["--host", self.host, "--port", str(self.port), "--workspace", self.workspace]
        return [sys.executable, *self.program, "app", *options]

    def spawn(self):
        with self.terminal.open("w") as terminal:
            return subprocess.Popen(
                self.command(),
                env=os.environ
                | {
                    "NSAD_WORKSPACE": str(self.workspace),
                    "NSAD_PASSCODE": self.passcode,
                    "STREAMLIT_SERVER_HEADLESS": "true",
                    "STREAMLIT_LOGGER_LEVEL": "warning",
                },
                cwd=self.workspace.parent,
                stdout=terminal,
            )

    def printed_passcode(self):
        return re.search(r"passcode: (\S+)", self.terminal.read_text())[1]


class User:
    """One person's browser, with cookies of its own."""

    def __init__(self, browser, server, **options):
        self.server, self.url = server, server.url
        self.context = browser.new_context(viewport={"width": 1366, "height": 800}, **options)
        self.context.set_default_timeout(PATIENCE_SECONDS * 1000)
        self.context.add_init_script(TRACK_ANSWERS)
        self.requests = []
        self.context.on("request", lambda request: self.requests.append(request.url))
        self.page = self.context.new_page()

    @property
    def main(self):
        return self.page.get_by_test_id("stMain")

    def part(self, key):
        """The container or widget with this Streamlit key."""
        return self.page.locator(f".st-key-{key}")

    def visit(self, path=""):
        self.page.goto(f"{self.url}/{path}")

    def new_tab(self):
        """Goes on in a new tab, and returns the one that was in use."""
        previous, self.page = self.page, self.context.new_page()
        return previous

    def sit_through_restart(self):
        """Restarts the server under the open page."""
        app = self.page.get_by_test_id("stApp")
        self.server.kill()
        expect(app).not_to_have_attribute("data-test-connection-state", "CONNECTED")
        self.server.start()
        expect(app).to_have_attribute("data-test-connection-state", "CONNECTED")

    def enter(self, path=""):
        self.visit(path)
        if self.server.passcode:
            self.give_passcode(self.server.passcode)
        expect(self.page.get_by_role("link", name="Projects")).to_be_visible()
        self.settle()

    def give_passcode(self, passcode):
        self.page.get_by_role("textbox", name="Passcode").fill(passcode)
        self.click("Enter")

    def guess_until_held_up(self, seconds):
        def is_held_up():
            self.give_passcode("typo")
            wait = re.search(r"Try again in (\d+) s", self.page.get_by_role("alert").inner_text())
            return wait and int(wait[1]) >= seconds

        wait_until(is_held_up)

    def settle(self):
        """Waits until the page has stopped changing for a moment."""
        self.page.wait_for_function(
            """() => {
                const app = document.querySelector('[data-testid=stApp]');
                const busy = window.unanswered || app?.dataset.testScriptState !== 'notRunning'
                    || document.querySelector('[data-stale=true], [data-testid=stSkeleton]');
                window.calmFrames = busy ? 0 : (window.calmFrames ?? 0) + 1;
                if (window.calmFrames > 8) return !(window.calmFrames = 0);
            }"""
        )

    def go(self, step):
        self.page.get_by_test_id("stSidebar").get_by_role("link", name=step).click()
        expect(self.page).to_have_title(re.compile(step))
        self.settle()

    def click(self, label, within=None):
        (within or self.page).get_by_role("button", name=label).first.click()
        self.settle()

    def expand(self, label):
        self.page.get_by_text(label).click()
        self.page.wait_for_function(
            "[...document.querySelectorAll('details')].every(e => !e.getAnimations().length)"
        )
        self.settle()

    def tab(self, label):
        self.page.get_by_role("tab", name=label).click()
        self.settle()

    def type(self, label, text, within=None):
        box = (within or self.page).get_by_role("textbox", name=label).first
        box.fill(text)
        box.press("Enter")
        self.settle()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label).first
        for _ in range(PATIENCE_SECONDS // 10):  # the list closes whenever the page shifts
            box.click()
            box.fill(option)
            with suppress(TimeoutError):
                self.page.get_by_role("option", name=option).first.click(timeout=10_000)
                return self.settle()
            box.blur()
        raise AssertionError(f"{label} does not offer {option}.")

    def upload(self, name, data):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
        self.main.locator("input[type=file]").last.set_input_files(file)

    def download(self, label, within=None):
        with self.page.expect_download() as download:
            (within or self.page).get_by_role("button", name=label).first.click()
        return download.value.path().read_bytes()

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def metric(self, label):
        named = self.page.get_by_test_id("stMetricLabel").get_by_text(label, exact=True)
        return (
            self.page.get_by_test_id("stMetric").filter(has=named).get_by_test_id("stMetricValue")
        )

    def number(self, label):
        return int(self.metric(label).inner_text().replace(",", ""))

    def load_sample(self, title="Purchasing"):
        self.click(f"Try “{title}”")
        expect(self.metric("Cases")).to_be_visible()

    def load_file(self, name, data):
        self.upload(name, data)
        self.click("Use this log")
        expect(self.metric("Cases")).to_be_visible()

    def wait_for_results(self):
        self.go("Results")
        expect(self.metric("Flagged now")).to_be_visible()
        self.settle()

    def card(self, activity):
        sentence = self.page.locator(".nsad-line.strong", has_text=activity)
        return self.page.locator("[class*=st-key-card-]").filter(has=sentence).first

    def cause(self, words):
        sentence = self.page.locator(".nsad-line.strong", has_text=words)
        return self.page.locator("[class*=st-key-found-]").filter(has=sentence).first

    def tick(self, within, label="Legitimate"):
        within.get_by_test_id("stCheckbox").filter(has_text=label).first.locator("label").click()
        self.settle()

    def fine_tune(self):
        self.go("Fine-tune")
        self.click("Fine-tune with")
        self.sees("Done. The model has learnt")

    def open_case(self, case):
        self.type("Search", case)
        expect(self.part("case").locator(".title")).to_have_text(f"Case {case}")
        return self.part("case")
