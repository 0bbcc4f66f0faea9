"""A small process written out by hand, so that the right flags are known without the simulator."""

from random import Random

import pandas as pd

from nsad.declare.rule import Rule
from nsad.feedback.decisions import Register, Tick
from nsad.log.read.reader import read_log

BY_POST = "Order Approve Pack Post Invoice Pay"
COLLECTED = "Order Approve Pack Collect Invoice Pay"
# Approval comes last, which would be wrong in any other order.
RUSH = "Order Rush Pack Post Approve Invoice Pay"
RULE = Rule("Response", ("Rush", "Approve"))
TEAMS = {
    "Order": "Sales",
    "Rush": "Sales",
    "Approve": "Manager",
    "Invoice": "Books",
    "Pay": "Books",
}

RUSH_ORDERS = {f"rush-{number}": RUSH for number in range(6)}
FAULTY_RUSH_ORDERS = {
    "rush-paid-twice": f"{RUSH} Pay",
    "rush-no-invoice": "Order Rush Pack Post Approve Pay",
    "rush-paid-by-store": f"{RUSH}@Store1",
}
# The trace, and the kind, position and first sentence of its flag.
FAULTS = {
    "unapproved": (
        "Order Pack Post Invoice Pay",
        "missing",
        2,
        "'Pack' happened without 'Approve' before it.",
    ),
    "paid-twice": (f"{BY_POST} Pay", "repeated", 7, "'Pay' happened more than once."),
    "paid-early": (
        "Order Pay Approve Pack Post Invoice",
        "order",
        2,
        "'Pay' came before any 'Approve'.",
    ),
    "discounted": (
        "Order Approve Discount Pack Post Invoice Pay",
        "unexpected",
        3,
        "The case has the step 'Discount'.",
    ),
    "self-approved": (
        "Order Approve@Sales1 Pack Post Invoice Pay",
        "attribute",
        2,
        "'Approve' was done by 'Sales1'.",
    ),
}
NORMAL = {f"normal-{number}": (BY_POST, COLLECTED)[number % 3 == 0] for number in range(2000)}
TRACES = {
    **NORMAL,
    **RUSH_ORDERS,
    **FAULTY_RUSH_ORDERS,
    **{case: fault[0] for case, fault in FAULTS.items()},
    "rush-unapproved": "Order Rush Pack Post Invoice Pay",
}


def events_of(traces):
    """A step is done by someone of its team, unless it is written `Step@Person`."""
    rows = []
    for case, trace in traces.items():
        rng = Random(case)
        for step in trace.split():
            activity, _, person = step.partition("@")
            colleague = f"{TEAMS.get(activity, 'Store')}{rng.randint(1, 2)}"
            rows.append((case, activity, person or colleague))
    return pd.DataFrame(rows, columns=["case", "activity", "resource"])


def log_of(traces):
    return read_log(events_of(traces))


def judged(detector, traces=TRACES):
    return detector.score(log_of(traces)).cases.set_index("case")


def flagged(detector, traces=TRACES):
    cases = judged(detector, traces)
    return set(cases.index[cases["flagged"]])


def ticks(*rules):
    return Register(tuple(map(Tick, rules)))


def causes(result):
    """By flagged case, the causes of its open findings."""
    found = result.open_findings
    return found.groupby(result.log.case_ids[found["index"]].to_numpy())["cause"].agg(set).to_dict()
