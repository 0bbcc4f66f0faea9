"""Processes with too many traces to list: nested parallel work, long loops, linked choices.

A block draws its steps for one case. `memory` holds the choices that the case has made so far.
"""

from collections.abc import Callable, Mapping
from random import Random

import pandas as pd

from nsad.log.eventlog import ACTIVITY, CASE, EventLog

Block = Callable[[Random, dict[str, int]], list[str]]


def series(*parts: Block | str) -> Block:
    """One part after another. A text stands for its words as steps."""
    return lambda rng, memory: [
        step
        for part in parts
        for step in (part.split() if isinstance(part, str) else part(rng, memory))
    ]


def parallel(*parts: Block | str) -> Block:
    """All parts, their steps interleaved."""

    def steps(rng: Random, memory: dict[str, int]) -> list[str]:
        branches = [series(part)(rng, memory) for part in parts]
        turns = [index for index, branch in enumerate(branches) for _ in branch]
        return [branches[turn].pop(0) for turn in rng.sample(turns, len(turns))]

    return steps


def one_of(name: str, *parts: Block | str) -> Block:
    """Any part, but in one case the same for all choices of this name."""
    return lambda rng, memory: series(parts[memory.setdefault(name, rng.randrange(len(parts)))])(
        rng, memory
    )


def loop(body: Block | str, back: str, again: float) -> Block:
    def steps(rng: Random, memory: dict[str, int]) -> list[str]:
        done = series(body)(rng, memory)
        while rng.random() < again:
            done += series(back, body)(rng, memory)
        return done

    return steps


SHAPES: Mapping[str, Block] = {
    "nested parallel": series(
        "Open",
        parallel(
            series("Design", parallel("Draw Review", "Cost", "Source Quote"), "Freeze"),
            series("Survey", parallel("Dig Fill", "Permit"), "Inspect"),
            "Insure Register",
        ),
        "Build Close",
    ),
    "long loop": series(
        "Open",
        loop(series("Plan Draft", parallel("Check", "Test"), "Merge Stage Show"), "Reject", 0.75),
        "Accept Close",
    ),
    "linked choices": series(
        "Open",
        one_of("channel", "Web", "Shop", "Phone"),
        one_of("payment", "Card", "Credit Vet"),
        parallel("Pick Pack", "Label", "Bill"),
        "Ship",
        one_of("payment", "Charge", "Collect"),
        one_of("channel", "Mail", "Print", "Call"),
        "Close",
    ),
}


def simulate_shape(shape: Block, cases: int, seed: int = 0) -> EventLog:
    rng = Random(seed)
    rows = [(str(case), step) for case in range(cases) for step in shape(rng, {})]
    return EventLog(pd.DataFrame(rows, columns=[CASE, ACTIVITY]).astype("category"))
