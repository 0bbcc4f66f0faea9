import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import launch_chromium


def give_up(program):
    stop = pytest.fail if os.environ.get("NSAD_REQUIRE_PROGRAMS") else pytest.skip
    stop(f"There is no {program} on PATH.")


@pytest.fixture(scope="session")
def program():
    """Finds a program that tests need. Without it they skip, but fail in CI."""

    def find(name):
        # Debian keeps nginx out of an ordinary user's PATH.
        return shutil.which(name) or shutil.which(name, path="/usr/sbin") or give_up(name)

    return find


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        chromium = launch_chromium(playwright) or give_up("chromium")
        yield chromium
        chromium.close()
