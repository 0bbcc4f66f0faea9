"""Rates over time. A case belongs to the period in which it began, on the log's own clock."""

from collections.abc import Iterator

import pandas as pd

from nsad.log.eventlog import EventLog, Mask

# The longest unit that gives more than a handful of periods, by its length in days.
_UNITS = {"Y": 365, "Q": 91, "M": 30, "W": 7}
_HANDFUL = 5
_LONGEST_GAP = 12  # empty periods in a row: a mistyped year would otherwise make thousands


def begun(log: EventLog) -> pd.Series | None:
    """For each case, the local time of its first event."""
    if log.local_times is None:
        return None
    return log.local_times.iloc[log.traces.offsets[:-1]].reset_index(drop=True)


def periods_of(times: pd.Series) -> pd.Series:
    """Years, quarters, months, weeks or days, as suits their span: `2005`, `2012 Q3`, `2012-07`."""
    codes, periods = pd.factorize(_periods(times), sort=True)
    names = list(map(_name, periods))
    return pd.Series(pd.Categorical.from_codes(codes, names, ordered=True), times.index)


def rate_over_time(log: EventLog, could: Mask, did: Mask) -> pd.DataFrame:
    """`period, cases, broken, share, length` in order of time, among the cases that `could`.

    A period without cases has no share. A long run of them is one row, the only kind whose `length`
    is more than one period. The table is empty for a log without times.
    """
    times = begun(log)
    if times is None or not could.any():
        return pd.DataFrame(columns=["period", "cases", "broken", "share", "length"])
    by_period = pd.Series(did[could]).groupby(_periods(times[could]).array)
    table = by_period.agg(cases="size", broken="sum", share="mean")
    firsts, lasts = zip(*_stretches(table.index), strict=True)
    table = table.reindex(firsts).fillna({"cases": 0, "broken": 0}).reset_index(drop=True)
    table.insert(0, "period", list(map(_stretch_name, firsts, lasts)))
    lengths = [(last - first).n + 1 for first, last in zip(firsts, lasts, strict=True)]
    return table.astype({"cases": int, "broken": int}).assign(length=lengths)


def _periods(times: pd.Series) -> pd.Series:
    span = (times.quantile(0.99) - times.quantile(0.01)).days
    unit = next((unit for unit, days in _UNITS.items() if span > _HANDFUL * days), "D")
    return times.dt.to_period(unit)


def _stretches(filled: pd.PeriodIndex) -> Iterator[tuple[pd.Period, pd.Period]]:
    """The first and the last period of each row."""
    for period, following in zip(filled, [*filled[1:], filled[-1] + 1], strict=True):
        yield period, period
        if (following - period).n - 1 > _LONGEST_GAP:
            yield period + 1, following - 1
        else:
            yield from ((empty, empty) for empty in pd.period_range(period + 1, following - 1))


def _stretch_name(first: pd.Period, last: pd.Period) -> str:
    return _name(first) if first == last else f"{_name(first)} to {_name(last)}"


def _name(period: pd.Period) -> str:
    if period.freqstr.startswith("W"):
        return f"week of {period.asfreq('D', 'start')}"
    return str(period).replace("Q", " Q")
