"""Logs with times, amounts and names, and what a perspective finds in them."""

import pandas as pd

from nsad.log.boundaries import export_cuts
from nsad.log.eventlog import EventLog

START = pd.Timestamp("2025-01-06 00:00:01")


def log_from(cases):
    """Each case is a list of events: an activity, and a dict of its other columns."""
    rows = [
        {"case": str(case), "activity": activity} | columns
        for case, events in enumerate(cases)
        for activity, columns in events
    ]
    return EventLog(pd.DataFrame(rows).astype({"case": "category", "activity": "category"}))


def timed(case, waits, **columns):
    """A case from the hours before each step. Cases begin all round the clock."""
    time, events = START + pd.Timedelta(minutes=607 * case), []
    for activity, hours in waits.items():
        time += pd.Timedelta(seconds=round(hours * 3600))
        events.append((activity, {"timestamp": time} | columns))
    return events


def found(perspective, log, amounts=(), learnt=None):
    model = perspective.fit(learnt or log, amounts)
    return model.findings(log, export_cuts(log)).set_index("index")
