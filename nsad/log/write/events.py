"""A log's events as the table that a file shows: with start times, and on the file's own clock."""

import pandas as pd

from nsad.log.eventlog import DURATION, OFFSET, TIMESTAMP, EventLog
from nsad.log.read.event_times import start_column
from nsad.log.write.text import iso_times

START = "start_timestamp"  # as pm4py calls it


def exported_events(log: EventLog) -> pd.DataFrame:
    """Start times get a column, unless the file's own column of them is still there."""
    events = log.events.drop(columns=DURATION, errors="ignore")
    if log.start_times is None or START in events or start_column(events[log.attributes]):
        return events
    return events.assign(**{START: log.start_times})


def with_offsets_spelled(events: pd.DataFrame) -> pd.DataFrame:
    """Times as text where they have an offset, as one typed column cannot hold several."""
    if OFFSET not in events:
        return events
    zoned = events.select_dtypes("datetimetz").columns.intersection([TIMESTAMP, START])
    spelled = {name: pd.array(iso_times(events[name], events[OFFSET]), str) for name in zoned}
    return events.drop(columns=OFFSET).assign(**spelled)
