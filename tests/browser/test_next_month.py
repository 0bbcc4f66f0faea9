"""A project's history on the Next month and Review pages."""

import re

from playwright.sync_api import expect

from tests.workspace.test_history import EVENTS, STEPS, days, simulate


def add(user, name, events, first=False):
    user.go("Next month")
    if not first:
        user.expand("Add another export")
    user.upload(name, events.to_csv(index=False).encode())
    user.click("Add this export")


def begin(user, last_day):
    user.load_file("start.csv", days(0, last_day).to_csv(index=False).encode())
    user.wait_for_results()


def test_exports_are_merged_reviewed_as_one_questioned_and_taken_back(user):
    begin(user, 60)
    add(user, "march.csv", days(50, 90), first=True)
    user.sees("From march.csv")
    assert [user.number(label) for label in ("New", "Recurring", "Resolved")] == [4, 0, 0]
    user.click("Review the history")
    user.click("Anomaly", user.open_case("c650"))
    user.page.reload()
    user.sees("4 cases, 3 to judge")
    user.choose("Show", "May be incomplete")
    expect(user.part("case")).to_contain_text("May still be running")
    user.choose("Show", "Flagged")

    add(user, "corrected.csv", days(0, 91, EVENTS.drop(EVENTS.query("case == 'c700'").index[-1])))
    user.sees("From corrected.csv")
    assert [user.number(label) for label in ("New", "Recurring", "Resolved")] == [0, 3, 1]
    user.sees("Withdrawn: 1.")

    add(user, "claims.csv", days(91, 99).replace(dict(zip(STEPS, "VWXYZ", strict=True))))
    user.sees("claims.csv has not been added. This looks like another process")
    user.click("Leave it out")
    user.click("Take an export back")
    user.click("Take it back")
    user.sees("From march.csv")
    user.go("Review")
    user.sees("4 cases, 3 to judge")


def test_a_change_of_the_process_is_said_and_can_be_learnt_or_allowed(user):
    events = simulate(
        lambda case: (
            [*STEPS[:2], "Scan", *STEPS[2:]]
            if case % 5 < 2 and (case >= 700 or case == 610)
            else STEPS
        )
    )
    begin(user, 60)
    add(user, "spring.csv", days(60, 100, events), first=True)
    user.sees("Of the cases begun since 11 March 2024")
    user.click("Learn from 300 cases")
    user.sees("From spring.csv")
    expect(user.metric("Flagged in all")).to_have_text(re.compile("^0 of"))
    user.expand("Learn again from a period")
    user.click("Go back to the first log")
    user.click("Allow this")
    expect(user.metric("Flagged in all")).to_have_text(re.compile("^0 of"))
