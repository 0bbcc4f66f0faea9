import os

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import launch_chromium


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        chromium = launch_chromium(playwright)
        if chromium is None:
            give_up = pytest.fail if os.environ.get("NSAD_REQUIRE_BROWSER") else pytest.skip
            give_up("There is no chromium on PATH.")
        yield chromium
        chromium.close()
