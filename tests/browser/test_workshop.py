"""A room of visitors: the passcode, separate projects, and turns at training."""

import sys

from playwright.sync_api import expect

from nsad.bundle import BUNDLE
from tests.browser.driver import Server
from tests.workspace.make_fixture import TRACES, log_of

PATHS = ["", *(page.stem.partition("_")[2] for page in sorted((BUNDLE / "pages").glob("*.py")))]


class PlainStreamlit(Server):
    def command(self):
        options = [f"--server.port={self.port}", "--logger.hideWelcomeMessage=true"]
        return [sys.executable, "-m", "streamlit", "run", BUNDLE / "app.py", *options]


def assert_kept_out(user, path):
    user.visit(path)
    expect(user.page.get_by_role("textbox", name="Passcode")).to_be_visible()
    expect(user.page.get_by_role("link", name="Projects")).to_have_count(0)
    expect(user.main).not_to_contain_text("Orders")


def test_under_plain_streamlit_every_deep_link_from_elsewhere_asks_for_the_passcode(
    new_user, tmp_path
):
    with PlainStreamlit(tmp_path / "workspace") as server:
        host, guest = new_user(server), new_user(server)
        # Chromium takes this name to loopback; to the app it is a visit through a tunnel.
        guest.url = server.url.replace("127.0.0.1", "room.localhost")
        assert_kept_out(guest, "Projects")  # the server's first request, which skips app.py
        host.enter()
        host.load_file("Orders.csv", b"case,activity\n1,Open\n1,Close\n")
        query = "?" + host.page.url.partition("?")[2]
        for path in PATHS:
            assert_kept_out(guest, path + query)

        guest.give_passcode((server.workspace / "passcode.txt").read_text())
        guest.sees("That project is not among yours")
        expect(guest.page.locator("body")).not_to_contain_text("Orders")


def test_wrong_guesses_are_slowed_and_a_reload_does_not_start_afresh(new_user, tmp_path):
    def is_refused_unheard(user):
        user.visit()
        user.give_passcode("wrong")
        return "Too many wrong guesses" in user.page.get_by_role("alert").inner_text()

    with Server(tmp_path / "workspace", passcode="right") as server:
        user = new_user(server)
        assert_kept_out(user, "Review")  # a chosen passcode is asked on loopback too
        # The waits double, so a slow machine only needs more guesses.
        assert any(is_refused_unheard(user) for _ in range(12))


def test_visitors_keep_their_own_projects_and_see_no_others(analyst, new_user):
    flagged = analyst.number("Flagged now")
    analyst.go("Review")
    analyst.click("Anomaly", analyst.part("case"))
    analyst.go("Rules")
    analyst.tick(analyst.card("Emergency order"))
    link = analyst.page.url.removeprefix(f"{analyst.url}/")
    assert "project=" in link

    stranger = new_user()
    stranger.enter(link)
    stranger.sees("There is no log yet")
    stranger.go("Projects")
    expect(stranger.main).not_to_contain_text("Purchasing")
    stranger.go("Load")
    stranger.load_sample()  # the same log, so the two share whatever is cached by content
    stranger.go("Rules")
    stranger.sees("0 rules ticked")
    stranger.go("Review")
    stranger.sees(f"{flagged} cases, {flagged} to judge")

    analyst.page.reload()
    analyst.sees("1 rule ticked")


def test_training_starts_on_load_queues_outlives_page_changes_and_can_be_cancelled(
    user, new_user, pause
):
    second = new_user()
    second.enter()
    pause.touch()
    for name, visitor in (("first", user), ("second", second)):
        # No other test has trained on these.
        log = log_of({f"{name} {case}": trace for case, trace in TRACES.items()})
        visitor.load_file("own.csv", log.events.to_csv(index=False).encode())
    second.sees("number 1 in the queue")
    user.go("Fine-tune")
    user.sees("Learning the log: ")
    expect(user.page.locator(".js-plotly-plot")).to_contain_text("Training step")

    for visitor in (second, user):  # one waiting, one running
        visitor.go("Results")
        visitor.click("Cancel")
        visitor.sees("was cancelled")
    user.click("Start training")
    user.sees("still learning")
    user.go("Rules")
    pause.unlink()
    expect(user.card("Rush")).to_contain_text("flagged now")
    second.page.reload()
    second.sees("was cancelled")
