import pandas as pd

from nsad.log.eventlog import DURATION
from nsad.log.read.reader import read_log
from nsad.ui.review.event_rows import event_values
from nsad.ui.review.time_line import spans_of
from tests.logs import log_of

# The clocks go forward between the first two events.
TIMES = ["2025-03-30T00:30+01:00", "2025-03-30T04:30+02:00", "2025-03-30T05:30+02:00"]
LOG = read_log(pd.DataFrame({"case": "1", "activity": list("ABC"), "timestamp": TIMES}))


def test_times_are_shown_as_the_file_gives_them():
    shown = [time.striptags() for (time,) in event_values(LOG, 0, []).rows]
    assert shown == ["2025-03-30 00:30", "2025-03-30 04:30", "2025-03-30 05:30"]


def test_a_wait_runs_from_the_step_before_until_work_begins():
    worked = LOG.events.assign(**{DURATION: pd.to_timedelta([None, 1, 2], unit="h")})
    for log, hours in [(LOG, [0, 3, 1]), (LOG.with_events(worked), [0, 2, 0])]:
        spans = spans_of(log, 0)
        assert ((spans.start - spans.ready) / 3600).tolist() == hours
    assert spans_of(log_of(["AB"]), 0) is None
