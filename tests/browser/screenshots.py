"""Takes the manual's screenshots anew: `python -m tests.browser.screenshots`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from nsad.evaluation.samples import SAMPLES
from tests.browser.driver import Server, User, launch_chromium

IMAGES = Path(__file__).parents[2] / "docs" / "images"


def shoot(user, name):
    user.page.mouse.move(600, 5)
    user.page.evaluate("document.activeElement.blur()")
    user.page.wait_for_timeout(1000)  # for charts and fades
    user.page.screenshot(path=IMAGES / f"{name}.png")


def walk(user):
    user.enter()
    user.load_sample()
    user.wait_for_results()
    user.go("Rules")
    for rule in SAMPLES["purchasing"].rules:
        user.tick(user.card(rule.triggers[0]))
        if rule == SAMPLES["purchasing"].rules[0]:
            user.type("Approved by", "Purchasing lead")
            user.type("Reason", "Allowed when production would stand still")
            shoot(user, "rules")
    user.fine_tune()
    user.go("Results")
    shoot(user, "results")
    user.go("Review")
    user.type("Search", "without 'Approve order'")
    shoot(user, "review")


if __name__ == "__main__":
    with (
        TemporaryDirectory() as folder,
        Server(Path(folder) / "workspace") as server,
        sync_playwright() as playwright,
    ):
        walk(User(launch_chromium(playwright), server))
