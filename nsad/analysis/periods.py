"""Rates over time. A case belongs to the period in which it began, on the log's own clock."""

import numpy as np
import pandas as pd

from nsad.log.eventlog import EventLog, Mask

# The longest unit that gives more than a handful of periods, by its length in days.
_UNITS = {"Y": 365, "Q": 91, "M": 30, "W": 7}
_HANDFUL = 5


def begun(log: EventLog) -> pd.Series | None:
    """For each case, the local time of its first event."""
    if log.local_times is None:
        return None
    return log.local_times.iloc[log.traces.offsets[:-1]].reset_index(drop=True)


def periods_of(times: pd.Series) -> pd.Series:
    """Years, quarters, months, weeks or days, as suits their span: `2005`, `2012 Q3`, `2012-07`."""
    span = (times.quantile(0.99) - times.quantile(0.01)).days
    unit = next((unit for unit, days in _UNITS.items() if span > _HANDFUL * days), "D")
    codes, periods = pd.factorize(times.dt.to_period(unit), sort=True)
    if unit == "W":
        names = periods.start_time.strftime("week of %Y-%m-%d")
    else:
        names = periods.astype(str).str.replace("Q", " Q")
    return pd.Series(pd.Categorical.from_codes(codes, names, ordered=True), times.index)


def rate_over_time(log: EventLog, could: Mask, did: Mask) -> pd.DataFrame:
    """`period, cases, broken, share` in order of time, among the cases that `could` have broken it.

    It is empty for a log without times.
    """
    times = begun(log)
    if times is None or not could.any():
        return pd.DataFrame(columns=["period", "cases", "broken", "share"])
    by_period = pd.Series(did[could]).groupby(periods_of(times[could]).array)
    table = by_period.agg(cases="size", broken="sum", share="mean")
    return table.set_axis(np.asarray(table.index, str)).reset_index(names="period")
