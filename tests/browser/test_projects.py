"""Nothing is lost."""

import sqlite3
from contextlib import closing
from itertools import pairwise

from playwright.sync_api import expect

from tests.browser.driver import Server, wait_until

ORDERS = b"case,activity\n1,Open\n1,Close\n"


def test_work_survives_a_reload_a_second_tab_and_a_kill_in_mid_write(new_user, tmp_path):
    with Server(tmp_path / "workspace") as server:
        user = new_user(server)
        user.enter("Projects")  # a deep link into a fresh server, which asks for no passcode
        user.go("Load")
        user.load_sample()
        user.go("Rules")
        user.tick(user.card("Emergency order"))
        user.page.reload()
        expect(user.card("Emergency order").get_by_role("checkbox").first).to_be_checked()

        first_tab = user.new_tab()
        user.enter("Rules")
        user.tick(user.card("Return goods"))
        user.sees("2 rules ticked")
        user.page.close()
        user.page = first_tab

        user.wait_for_results()
        user.go("Review")
        case = user.part("case").locator(".title").inner_text()
        user.click("Anomaly", user.part("case"))
        (file,) = server.workspace.rglob("*.sqlite")
        with closing(sqlite3.connect(file)) as reader:
            # An open read holds the next write up between its journal and its commit.
            reader.executescript("BEGIN; SELECT * FROM project;")
            user.part("case").get_by_role("button", name="Unsure").click()
            wait_until(file.with_name(f"{file.name}-journal").exists)
            server.kill()

        server.start()
        user.enter("Review")
        expect(user.part("case")).to_contain_text(case)
        expect(user.part("case")).to_contain_text("✕ Anomaly")
        user.click("Unsure", user.part("case"))
        expect(user.part("case")).to_contain_text("? Unsure")
        user.go("Rules")
        user.sees("2 rules ticked")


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


def card(user, name):
    return user.page.locator("[class*=st-key-project-]").filter(has_text=f"{name}.csv")


def test_one_rename_after_another_starts_from_the_name_and_meets_no_refusal(user):
    user.load_file("Orders.csv", ORDERS)
    user.expand("Start a new project")
    user.load_file("Claims.csv", ORDERS)
    user.go("Projects")
    box = user.page.get_by_role("textbox", name="New name")
    # The cards change places under the open popover.
    for old, new in pairwise(["Orders.csv", "Q1", "Audit", "Q2"]):
        user.click("Rename", card(user, "Orders"))
        assert box.input_value() == old
        user.type("New name", new)
        assert box.input_value() == new
        assert "needs a name" not in user.page.locator("body").inner_text()
        user.page.keyboard.press("Escape")
        expect(box).to_have_count(0)
        user.page.wait_for_timeout(500)  # a person's pause, in which the popover is taken down
    expect(user.main.locator(".strong")).to_have_text(["Claims.csv", "Q2"])


def test_a_labelled_project_that_is_deleted_and_imported_unseen_has_its_results(user):
    user.load_sample()
    user.go("Rules")
    expect(user.card("Emergency order")).to_contain_text("flagged now")
    user.go("Projects")
    exported = user.download("Export")
    user.click("Delete")
    user.click("Delete for good")
    user.sees("No log yet")
    user.upload("again.nsadproject", exported)
    expect(user.page.get_by_test_id("stSidebar")).to_contain_text("Purchasing")
    user.wait_for_results()
    assert "has been deleted" not in user.main.inner_text()
