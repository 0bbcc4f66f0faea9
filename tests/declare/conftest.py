import pandas as pd
import pytest

from nsad.log.eventlog import EventLog


@pytest.fixture(scope="session")
def log_of():
    """Makes a log of traces; in a string, each letter is an activity."""

    def make(traces):
        rows = [(str(case), name) for case, trace in enumerate(traces) for name in trace]
        return EventLog(pd.DataFrame(rows, columns=["case", "activity"]).astype("category"))

    return make
