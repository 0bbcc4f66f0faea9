"""Draws event logs from a process: who did which step, and when."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from nsad.declare.rule import Rule
from nsad.evaluation.flows import Flow, Trace
from nsad.log.eventlog import (
    ACTIVITY,
    CASE,
    RESOURCE,
    TIMESTAMP,
    EventLog,
    Floats,
    Integers,
    Traces,
)

HOUR = 3600
FIRST_DAY = np.datetime64("2025-01-06")
WORKDAY_START, WORKDAY_LENGTH, WORKDAYS_A_YEAR = 8 * HOUR, 9 * HOUR, 260


@dataclass(frozen=True)
class Team:
    """Staff named "Buyer 1", "Buyer 2" and so on, and the steps that only they do."""

    role: str
    size: int
    waits: Mapping[str, float]  # by activity: the typical hours since the step before


@dataclass(frozen=True)
class RarePath:
    name: str
    cases: int  # how many legitimate ones the sample log holds
    flow: Flow
    rule: Rule  # the tick that approves it


@dataclass(frozen=True)
class Share:
    """An amount noted at one step: that of `source`, or now and then somewhat less."""

    column: str
    step: str
    source: str
    in_full: float  # how often


@dataclass(frozen=True)
class Money:
    """A log-normal amount for each case, on each of its events."""

    column: str
    median: float
    spread: float
    shares: tuple[Share, ...] = ()
    above: tuple[str, float] | None = None  # a step, and the amount above which it alone happens
    slows: Mapping[str, float] = field(default_factory=dict)  # by step: the power of the amount

    @property
    def columns(self) -> list[str]:
        return [self.column, *(share.column for share in self.shares)]


@dataclass(frozen=True)
class Process:
    case_prefix: str
    teams: tuple[Team, ...]
    flow: Flow
    rare_paths: tuple[RarePath, ...] = ()
    office_hours: bool = True
    money: Money | None = None
    spread: float = 0.6  # of the logarithms of waits
    weekly: tuple[str, ...] = ()  # steps that wait for a batch run at the end of the week

    @property
    def traces(self) -> set[Trace]:
        """Every legitimate trace, rare or not."""
        return set(self.flow).union(*(path.flow for path in self.rare_paths))


def simulate(
    process: Process, cases: int, rare: Mapping[str, int] | None = None, seed: int = 0
) -> tuple[EventLog, pd.Series]:
    """A year of `cases` ordinary cases, plus `rare[name]` on each named rare path.

    Returns the log and, for each case, the name of its rare path or "".
    """
    rng = np.random.default_rng(seed)
    counts = {"": cases, **(rare or {})}
    flows = {"": process.flow} | {path.name: path.flow for path in process.rare_paths}
    variants: list[Trace] = []
    drawn = []
    for name, count in counts.items():
        flow = flows[name]
        drawn.append(len(variants) + rng.choice(len(flow), count, p=list(flow.values())))
        variants += flow
    arrival = rng.permutation(sum(counts.values()))

    activities = [activity for team in process.teams for activity in team.waits]
    codes = np.array([activities.index(activity) for trace in variants for activity in trace])
    traces = Traces.from_lengths(codes, np.array([len(trace) for trace in variants]))
    traces = traces.take(np.concatenate(drawn)[arrival])

    ids = [f"{process.case_prefix}-{number:04}" for number in range(1, len(traces) + 1)]
    steps = pd.Categorical.from_codes(traces.values, activities)
    # A stream of its own, so that a process gives the same cases with money as without.
    amounts = _draw_amounts(process.money, steps, traces, np.random.default_rng([seed, 1]))
    events = {
        CASE: pd.Categorical.from_codes(traces.owners, ids),
        ACTIVITY: steps.remove_unused_categories(),
        TIMESTAMP: _draw_times(process, traces, amounts, rng),
        RESOURCE: _draw_staff(process.teams, traces.values, rng),
    }
    paths = np.repeat(list(counts), list(counts.values()))[arrival]
    return EventLog(pd.DataFrame(events | amounts)), pd.Series(paths, name="path")


def _draw_staff(
    teams: tuple[Team, ...], activities: Integers, rng: np.random.Generator
) -> pd.Categorical:
    names = [f"{team.role} {number}" for team in teams for number in range(1, team.size + 1)]
    sizes = np.array([team.size for team in teams])
    team_of = np.repeat(np.arange(len(teams)), [len(team.waits) for team in teams])[activities]
    members = (np.cumsum(sizes) - sizes)[team_of] + rng.integers(sizes[team_of])
    return pd.Categorical.from_codes(members, names)


def _draw_amounts(
    money: Money | None, steps: pd.Categorical, traces: Traces, rng: np.random.Generator
) -> dict[str, Floats]:
    if money is None:
        return {}
    amounts = money.median * rng.lognormal(sigma=money.spread, size=len(traces))
    if money.above:
        step, limit = money.above
        amounts = np.where(amounts < limit, amounts, limit**2 / amounts)
        large = traces.owners[steps == step]
        amounts[large] = limit * rng.uniform(1.02, 2, len(large))
    by_case = {money.column: amounts.round(2)}
    columns: dict[str, Floats] = {money.column: by_case[money.column][traces.owners]}
    for share in money.shares:
        parts = np.where(
            rng.random(len(traces)) < share.in_full, 1, rng.uniform(0.7, 1, len(traces))
        )
        by_case[share.column] = (by_case[share.source] * parts).round(2)
        columns[share.column] = np.where(
            steps == share.step, by_case[share.column][traces.owners], np.nan
        )
    return columns


def _draw_times(
    process: Process, traces: Traces, amounts: Mapping[str, Floats], rng: np.random.Generator
) -> pd.DatetimeIndex:
    activities = [activity for team in process.teams for activity in team.waits]
    typical = np.array([hours for team in process.teams for hours in team.waits.values()])
    waits = (
        typical[traces.values] * HOUR * rng.lognormal(sigma=process.spread, size=len(traces.values))
    )
    if money := process.money:
        for step, power in money.slows.items():
            rows = traces.values == activities.index(step)
            waits[rows] *= (amounts[money.column][rows] / money.median) ** power
    elapsed = np.cumsum(waits.astype(np.int64) + 60)  # the added minute rules out ties
    year = WORKDAYS_A_YEAR * WORKDAY_LENGTH if process.office_hours else 365 * 24 * HOUR
    arrivals = np.sort(rng.integers(year, size=len(traces)))
    seconds = elapsed + (arrivals - elapsed[traces.offsets[:-1]])[traces.owners]
    week = 5 * WORKDAY_LENGTH if process.office_hours else 7 * 24 * HOUR
    for step in process.weekly:
        held = np.where(traces.values == activities.index(step), (-seconds - 60) % week, 0)
        seconds += pd.Series(held).groupby(traces.owners).cumsum().to_numpy()
    if process.office_hours:
        days, seconds = np.divmod(seconds, WORKDAY_LENGTH)
        midnights = np.busday_offset(FIRST_DAY, np.arange(days.max() + 1))[days]
        times = midnights + (WORKDAY_START + seconds).astype("timedelta64[s]")
    else:
        times = FIRST_DAY + seconds.astype("timedelta64[s]")
    return pd.DatetimeIndex(times, tz="UTC").as_unit("us")
