"""MP-Declare by plain loops over lists of events. It shares nothing with nsad."""

import random
from datetime import datetime, timedelta

import pandas as pd

from nsad.log.eventlog import EventLog

START = datetime(2024, 1, 1)


def has(*values):
    return all(value is not None for value in values)


ACTIVATIONS = {
    "": lambda a: True,
    "A.amount > 1": lambda a: has(a["amount"]) and a["amount"] > 1,
    "A.resource is not x or A.amount = 0": lambda a: (
        a["resource"] in ("y", "z") or a["amount"] == 0
    ),
}
TARGETS = {
    "": lambda a, t: True,
    "different org:resource": lambda a, t: (
        has(a["resource"], t["resource"]) and a["resource"] != t["resource"]
    ),
    "T.amount <= A.amount and not (T.resource in (x, z) and A.amount != 2)": lambda a, t: (
        has(a["amount"], t["amount"])
        and t["amount"] <= a["amount"]
        and (t["resource"] == "y" or a["amount"] == 2)
    ),
}
WINDOWS = {"": (0, None), "0,2,h": (0, 2), "120,240,m": (2, 4), "3,inf,h": (3, None)}


def random_cases(count, seed=0):
    rng, cases = random.Random(seed), []
    for _ in range(count):
        hour, events = rng.randrange(8), []
        for _ in range(rng.randint(1, 7)):
            hour += rng.choice([0, 1, 1, 2])
            events.append(
                {
                    "activity": rng.choice("aabbc"),
                    "hour": hour,
                    "resource": rng.choice(["x", "y", "z", None]),
                    "amount": rng.choice([0, 1, 2, 3, None]),
                }
            )
        cases.append(events)
    return cases


def log_from(cases):
    rows = [{"case": str(case), **event} for case, events in enumerate(cases) for event in events]
    events = pd.DataFrame(rows).astype({"case": "category", "activity": "category"})
    events["timestamp"] = pd.to_datetime([START + timedelta(hours=h) for h in events.pop("hour")])
    return EventLog(events)


def verdict(events, template, names, count, activation, target, window, until):
    least, most = WINDOWS[window]
    now = max(until, events[-1]["hour"])

    def timely(one, other):
        apart = abs(one["hour"] - other["hour"])
        return apart >= least and (most is None or apart <= most)

    def running(event):
        return most is not None and now - event["hour"] <= most

    def active(name):
        return [
            i for i, e in enumerate(events) if e["activity"] == name and ACTIVATIONS[activation](e)
        ]

    if "Choice" in template or len(names) == 1:
        a, b = (
            [i for i in active(n) if timely(events[0], events[i])] for n in (names[0], names[-1])
        )
        last = len(events) - 1
        kept, mendable = {
            "Existence": (len(a) >= count, True),
            "Absence": (len(a) < count, False),
            "Exactly": (len(a) == count, len(a) < count),
            "Init": (0 in a, False),
            "Not Init": (0 not in a, False),
            "End": (last in a, True),
            "Not End": (last not in a, True),
            "Choice": (a or b, True),
            "Exclusive Choice": (bool(a) != bool(b), not a),
        }[template]
        if kept:
            return "fulfilled"
        return "pending" if mendable and running(events[0]) else "violated"

    negative, outcomes, size = template.startswith("Not"), set(), len(events)
    both = template.endswith(("Succession", "Co-Existence"))
    for forward in (True, False) if both else ("Precedence" not in template,):
        own, other = names if forward else names[::-1]
        for i in (activations := active(own)):
            repeats = [k for k in activations if k > i]
            last = max([k for k in activations if k < i], default=-1)
            if "Existence" in template:
                places, open_end = range(size), True
            elif "Chain" in template:
                places, open_end = [i + 1 if forward else i - 1], forward and i == size - 1
            elif "Alternate" in template:
                later = range(i + 1, min(repeats, default=size) + 1)
                places, open_end = (
                    later if forward else range(last + 1, i + 1),
                    forward and not repeats,
                )
            else:
                places, open_end = range(i, size) if forward else range(i + 1), forward
            found = any(
                events[j]["activity"] == other
                and TARGETS[target](events[i], events[j])
                and timely(events[i], events[j])
                for j in places
                if 0 <= j < size
            )
            if found != negative:
                outcomes.add("fulfilled")
            else:
                waiting = not negative and open_end and running(events[i])
                outcomes.add("pending" if waiting else "violated")
    return next((v for v in ("violated", "pending", "fulfilled") if v in outcomes), "vacuous")
