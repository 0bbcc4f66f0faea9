"""Times the pages in Chromium. Run it from the checkout, on an otherwise idle machine.

python -m benchmarks.pages clicks LOG   the first page, then each kind of click on this log
python -m benchmarks.pages memory LOG   the server's memory as ten projects come and go
python -m benchmarks.pages workshop     ten browsers walk the samples at once
"""

import argparse
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Barrier, BrokenBarrierError

import psutil
from playwright.sync_api import expect, sync_playwright

from nsad.evaluation.samples import SAMPLES
from nsad.log.read.reader import read_log
from tests.browser.driver import Server, User, launch_chromium

REPEATS = 9

# From the user's last click or key until the script has ended and the page has stopped changing.
STOPWATCH = """
for (const type of ['pointerup', 'keydown'])
    addEventListener(type, event => { window.started = event.timeStamp; }, true);
new MutationObserver(() => requestAnimationFrame(() => { window.changed = performance.now(); }))
    .observe(document.querySelector('[data-testid=stApp]'), {
        subtree: true, childList: true, characterData: true,
        attributeFilter: ['data-test-script-state'],
    });
"""


@contextmanager
def serving(passcode: str = "") -> Iterator[Server]:
    with TemporaryDirectory() as folder, Server(Path(folder) / "workspace", passcode) as server:
        yield server


def report(work: str, seconds: float) -> None:
    print(f"| {work} | {seconds:.2f} s |", flush=True)


@contextmanager
def timed(work: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    report(work, time.perf_counter() - start)


def seconds_of(user: User, act: Callable[[], object]) -> float:
    act()
    time.sleep(0.5)  # a slider sends its value only after a pause
    user.settle()
    seconds = user.page.evaluate("window.changed - window.started") / 1000
    assert seconds > 0, "The page did not change."
    return seconds


def report_once(user: User, work: str, act: Callable[[], object]) -> None:
    report(work, seconds_of(user, act))


def report_median(user: User, work: str, act: Callable[[int], object]) -> None:
    times = [seconds_of(user, partial(act, turn)) for turn in range(REPEATS)]
    report(f"{work}, median of {REPEATS}", median(times))


def clicks(log: Path) -> None:
    print(f"| On {log.name} | Time |\n|---|---|")
    with sync_playwright() as playwright, serving() as server:
        user = User(launch_chromium(playwright), server)
        with timed("First page of a started app"):
            user.visit()
            user.page.get_by_text("Or try a simulated one").wait_for()
        user.page.evaluate(STOPWATCH)
        with timed("Upload, read and show the log"):
            user.load_file(log.name, log.read_bytes())
        with timed("Wait for the first results"):
            user.wait_for_results()

        def move_threshold(turn: int) -> None:
            track = user.part("threshold").bounding_box()
            thumb = user.part("threshold").get_by_role("slider").bounding_box()
            x = track["x"] + track["width"] * (0.15 + 0.4 * (turn % 2) + 0.02 * turn)
            user.page.mouse.click(x, thumb["y"] + thumb["height"] / 2)

        report_median(user, "Move the threshold", move_threshold)
        user.click("Back to nsad's threshold")

        report_once(user, "Open Rules", partial(user.go, "Rules"))
        report_median(user, "Tick or untick a card", lambda _: user.tick(user.part("card-0")))
        names = user.page.locator(".nsad-step").all_inner_texts()
        activities = [name for name in dict.fromkeys(names) if "×" not in name][:2]
        for tab in ("Causes of the flags", "Write a rule", "Proposed rules", "All rules"):
            report_once(user, f"Open {tab}", partial(user.tab, tab))
        report_median(
            user, "Filter the rules", lambda n: user.choose("Activity", activities[n % 2])
        )

        user.tab("Causes of the flags")
        answers = ("This is allowed", "Undo")
        report_median(
            user, "Allow a cause, or undo it", lambda n: user.click(answers[n % 2], user.main)
        )
        report_once(user, "Open Decisions", partial(user.tab, "Decisions"))
        report_once(user, "Open Fine-tune", partial(user.go, "Fine-tune"))
        with timed("Fine-tune"):
            user.click("Fine-tune with")
            user.sees("Done. The model has learnt")
        for step in ("Results", "Overview", "Review"):
            report_once(user, f"Open {step}", partial(user.go, step))
        report_median(user, "Open a case", lambda n: user.part(f"row-{n % 7 + 1}").click())
        ids = user.part("queue").locator("b").all_inner_texts()
        report_median(user, "Search for a case", lambda n: user.type("Search", ids[n % 2]))
        verdicts = ("Anomaly", "Legitimate", "Unsure")
        report_median(
            user, "Give a verdict", lambda n: user.click(verdicts[n % 3], user.part("case"))
        )
        report_once(user, "Open By cause", partial(user.tab, "By cause"))
        steps = ("Rules", "Results", "Overview", "Review")
        report_median(user, "Go back to a page", lambda n: user.go(steps[n % 4]))


def memory(log: Path, projects: int) -> None:
    """Each project lacks other rows of the log, so that none can reuse the work of another."""
    events = read_log(log).events
    with sync_playwright() as playwright, serving() as server:
        user = User(launch_chromium(playwright), server)
        user.enter()
        for number in range(1, projects + 1):
            user.load_file("log.parquet", events.iloc[number * 100 :].to_parquet())
            user.wait_for_results()
            for step in ("Rules", "Review", "Overview", "Projects"):
                user.go(step)
            user.click("Delete")
            user.click("Delete for good")
            user.go("Load")
            held = psutil.Process(server.process.pid).memory_info().rss
            print(f"| After {number} | {held / 1e9:.2f} GB |", flush=True)


def attend(server: Server, number: int, everyone: Barrier) -> float:
    """One visitor's walk, in a browser of their own. Returns its seconds."""
    sample = list(SAMPLES.values())[number % len(SAMPLES)]
    with sync_playwright() as playwright:
        user = User(launch_chromium(playwright), server)
        user.enter()
        everyone.wait()
        start = time.perf_counter()
        user.load_sample(sample.title)
        user.wait_for_results()
        user.go("Rules")
        first, *others = (user.card(rule.triggers[0]) for rule in sample.rules)
        user.tick(first)
        user.type("Approved by", f"Visitor {number}", first)
        for card in others:
            user.tick(card)
        user.fine_tune()
        user.go("Results")
        assert user.number("Cleared") > 0
        user.go("Review")
        user.click("Anomaly", user.part("case"))
        seconds = time.perf_counter() - start

        everyone.wait()  # by now, anything that could leak has been written
        flagged = int(user.page.get_by_text("to judge").inner_text().split()[0])
        user.sees(f"{flagged} cases, {flagged - 1} to judge")
        user.go("Rules")
        user.sees(f"{len(sample.rules)} rules ticked")
        names = user.page.get_by_role("textbox", name="Approved by").all()
        assert {name.input_value() for name in names} == {f"Visitor {number}"}
        user.go("Projects")
        expect(user.page.get_by_role("button", name="Export")).to_have_count(1)
        return seconds


def workshop(visitors: int) -> None:
    everyone = Barrier(visitors, timeout=900)
    with serving("benchmark") as server, ThreadPoolExecutor(visitors) as pool:
        walks = [pool.submit(attend, server, number, everyone) for number in range(visitors)]
        for walk in walks:
            walk.add_done_callback(lambda done: done.exception() and everyone.abort())
        errors = [error for walk in walks if (error := walk.exception())]
        if errors:
            failures = [error for error in errors if not isinstance(error, BrokenBarrierError)]
            raise ExceptionGroup("Not every visitor finished", failures or errors)
    times = [walk.result() for walk in walks]
    print(f"All {visitors} finished, and each saw only their own project, ticks and verdict.")
    print(f"Walk: median {median(times):.0f} s, slowest {max(times):.0f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("clicks").add_argument("log", type=Path)
    commands.add_parser("memory").add_argument("log", type=Path)
    commands.add_parser("workshop").add_argument("--visitors", type=int, default=10)
    arguments = parser.parse_args()
    if arguments.command == "clicks":
        clicks(arguments.log)
    elif arguments.command == "memory":
        memory(arguments.log, 10)
    else:
        workshop(arguments.visitors)
