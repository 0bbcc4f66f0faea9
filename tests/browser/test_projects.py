"""Nothing is lost, and in a workshop nobody sees another's work."""

import re

from playwright.sync_api import expect

from nsad.evaluation.samples import SAMPLES
from tests.browser.driver import Server

PAGES = ["", "Load", "Rules", "Fine-tune", "Results", "Review", "Next_month", "Projects"]


def test_work_survives_a_reload_a_second_tab_and_a_killed_server(new_user, tmp_path):
    with Server(tmp_path / "workspace") as server:
        user = new_user(server)
        user.enter("Projects")  # a deep link into a fresh server, which asks for no passcode
        user.go("Load")
        user.load_sample()
        user.go("Rules")
        user.tick(user.card("Emergency order"))
        user.page.reload()
        expect(user.card("Emergency order").get_by_role("checkbox")).to_be_checked()

        first_tab, user.page = user.page, user.context.new_page()
        user.enter("Rules")
        user.tick(user.card("Return goods"))
        user.sees("2 rules ticked")
        user.page.close()
        user.page = first_tab

        server.kill_and_restart()
        user.enter("Rules")
        user.sees("2 rules ticked")
        user.wait_for_results()


def test_projects_are_renamed_exported_deleted_and_imported(analyst):
    user, flagged = analyst, analyst.number("Flagged now")
    user.go("Projects")
    user.click("Rename")
    user.type("New name", "Q1 audit")
    user.page.keyboard.press("Escape")
    expect(user.page.get_by_test_id("stSidebar")).to_contain_text("Q1 audit")
    exported = user.download("Export")
    user.click("Delete")
    user.click("Delete for good")
    user.sees("No log yet")
    user.upload("cut.nsadproject", exported[:-100])
    user.sees("damaged")
    user.upload("whole.nsadproject", exported)
    expect(user.page.get_by_test_id("stSidebar")).to_contain_text("Q1 audit")
    user.go("Results")
    assert user.number("Flagged now") == flagged


def test_every_page_asks_for_the_passcode_and_wrong_guesses_are_slowed(new_user, tmp_path):
    with Server(tmp_path / "workspace", passcode="right") as server:
        user = new_user(server)
        for path in reversed(PAGES):
            user.visit(path)
            expect(user.page.get_by_role("textbox", name="Passcode")).to_be_visible()
            expect(user.page.get_by_role("link", name="Projects")).to_have_count(0)
        alert = user.page.get_by_role("alert")
        for _ in range(10):  # the waits double, so a slow machine only needs more guesses
            user.give_passcode("wrong")
            if "Too many" in alert.inner_text():
                break
        expect(alert).to_contain_text("Too many wrong guesses")


def test_visitors_keep_their_own_projects_and_see_no_others(analyst, new_user):
    link = analyst.page.url.removeprefix(f"{analyst.server.url}/")
    assert "project=" in link
    stranger = new_user()
    stranger.enter(link)
    stranger.sees("There is no log yet")
    stranger.go("Projects")
    expect(stranger.main).not_to_contain_text("Purchasing")
    analyst.page.reload()
    expect(analyst.metric("Flagged now")).to_be_visible()


def test_a_waiting_job_shows_its_place_and_training_can_be_cancelled(user, new_user):
    second = new_user()
    second.enter()
    # Logs that no other test has trained on, both ready before either starts.
    for seed, visitor in enumerate((user, second), start=1):
        log = SAMPLES["hospital"].generate(seed=seed).log
        visitor.upload("own.csv", log.events.to_csv(index=False).encode())
        visitor.sees("Use this log")
    user.click("Use this log")
    second.click("Use this log")
    second.sees(re.compile(r"number \d in the queue"))
    for visitor in (second, user):
        visitor.go("Results")
        visitor.click("Cancel")
    for visitor in (second, user):
        visitor.sees("was cancelled")
    user.click("Start training")
    user.sees("still learning")
    user.click("Cancel")
