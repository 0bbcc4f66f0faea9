"""Small logs for tests."""

from collections.abc import Mapping

import pandas as pd

from nsad.log.eventlog import EventLog


def log_of(traces):
    """From traces by case id, or a list of them. In a string, each letter is an activity."""
    cases = traces.items() if isinstance(traces, Mapping) else enumerate(traces)
    rows = [(str(case), activity) for case, trace in cases for activity in trace]
    return EventLog(pd.DataFrame(rows, columns=["case", "activity"]).astype("category"))
