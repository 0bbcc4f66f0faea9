"""What an expert looks at before deciding: rules and causes, and the cases behind each."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nsad.declare.checking import check
from nsad.declare.mining.grouping import Behaviour, behaviours
from nsad.declare.mining.proposals import Proposal, proposals
from nsad.declare.mining.rule_table import mine
from nsad.declare.rule import Rule
from nsad.detection.findings import RULE
from nsad.detection.resolution import Resolver
from nsad.detection.ticks import causes_under, shared_among_found
from nsad.feedback.decisions import Tick
from nsad.log.eventlog import EventLog, Integers, Mask
from nsad.workspace.caching import per_project
from nsad.workspace.project import Project
from nsad.workspace.records import LogEntry
from nsad.workspace.views.outcome import Outcome, undecided_outcome


@per_project(4)
def mined(entry: LogEntry, max_support: float, min_confidence: float) -> pd.DataFrame:
    return mine(entry.log, max_support, min_confidence)


@per_project(1)
def proposed(entry: LogEntry) -> list[Proposal]:
    return proposals(entry.log)


@dataclass(frozen=True)
class Cards:
    behaviours: list[Behaviour]
    clearable: int = 0  # flags that one of their ticks clears
    flagged: int = 0  # before any decision; none until the log is learnt


def ranked_behaviours(project: Project, max_support: float, min_confidence: float) -> Cards:
    """By what each tick would clear before any decision, so that no tick shuffles the cards."""
    latest = project.latest_run()
    start = latest and (project.pretrained_run(latest.recipe) or latest)
    return _ranked_behaviours(project, max_support, min_confidence, start.id if start else None)


@per_project(8)
def _ranked_behaviours(
    project: Project, max_support: float, min_confidence: float, run_id: int | None
) -> Cards:
    log, run = project.first_log.log, next((r for r in project.runs() if r.id == run_id), None)
    if run is None:
        return Cards(behaviours(log, max_support, min_confidence))
    baseline = undecided_outcome(project, replace(run, threshold=None))

    def cleared(one: Behaviour) -> set[int]:
        if not one.flagged:
            return set()
        cases = np.flatnonzero(baseline.resolver.covered(one.rule))
        tick = Tick(one.rule, shared_among_found(log, baseline.resolver.assessment, cases))
        return set(np.flatnonzero(baseline.flagged & ~baseline.forecast(tick).flagged))

    found = behaviours(log, max_support, min_confidence, baseline.flagged)
    ranked = sorted(((one, cleared(one)) for one in found), key=lambda pair: -len(pair[1]))
    clearable = set().union(*(cases for _, cases in ranked))
    return Cards([one for one, _ in ranked], len(clearable), int(baseline.flagged.sum()))


@dataclass(frozen=True, eq=False)
class Coverage:
    covered: Mask
    violating: Mask
    fulfilled: int


@per_project(64)
def coverage(entry: LogEntry, rule: Rule, resolver: Resolver | None = None) -> Coverage:
    """With a run's `resolver`, a case that the export cut off violates nothing that it may mend."""
    verdicts = check(entry.log, [rule])
    covered, violating = verdicts.covered[0], verdicts.violated[0]
    if resolver:
        violating = np.zeros(len(entry.log), bool)
        violating[resolver.breaches(rule)["index"].to_numpy()] = True
    return Coverage(covered, violating, int(verdicts.fulfilled.sum()))


def causes_found(outcome: Outcome) -> pd.Series:
    """By cause, how many cases nsad finds it in, largest first. No decision changes this."""
    counts = outcome.resolver.unusual["cause"].value_counts().sort_index()
    return counts.sort_values(ascending=False, kind="stable")


def causes_within(outcome: Outcome, tick: Tick) -> dict[str, int]:
    """What a tick may allow, with how many of its cases each is found in.

    First come the causes that its cases share, then any other that recurs or that it names. No
    tick allows the breach of a required rule.
    """
    resolver, findings = outcome.resolver, outcome.result.findings
    within = resolver.covered(tick.rule)[resolver.unusual["index"].to_numpy()]
    found: dict[str, set[int]] = {}
    for cause, case in resolver.unusual.loc[within, ["cause", "index"]].to_numpy():
        found.setdefault(cause, set()).add(case)
    named, shared = set(tick.causes or ()), set(resolver.shared_causes(tick.rule))
    recurring = {cause for cause, cases in found.items() if len(cases) > 1}
    required = set(findings.loc[findings["kind"] == RULE, "cause"].unique())
    # A wide cause, such as anybody at a step, stands for the particular ones under it.
    offered = named | (shared | recurring - causes_under(named, recurring)) - required
    counts = {
        cause: len(set().union(*(found[one] for one in causes_under([cause], found))))
        for cause in offered
    }
    order = sorted(offered, key=lambda cause: (cause not in shared, -counts[cause], cause))
    return {cause: counts[cause] for cause in order}


def typical_cases(log: EventLog, cases: Integers) -> list[tuple[int, int]]:
    """One case of each variant among these, with how many are like it; commonest first."""
    variants = log.traces.variants.of_case[cases]
    _, firsts, counts = np.unique(variants, return_index=True, return_counts=True)
    order = np.lexsort([log.traces.lengths[cases[firsts]], -counts])
    return list(zip(cases[firsts[order]].tolist(), counts[order].tolist(), strict=True))


def marked_activities(log: EventLog, findings: pd.DataFrame) -> list[str]:
    """The activities at these findings' events, commonest first."""
    traces, cases = log.traces, np.tile(findings["index"], 2)
    places = np.minimum(np.r_[findings["position"], findings["partner"]], traces.lengths[cases])
    codes = traces.values[(traces.offsets[cases] + places - 1)[places > 0]]
    return [log.activities[code] for code in pd.Series(codes).value_counts().index]


def worst_breaches(log: EventLog, breaches: pd.DataFrame, amount: str | None) -> pd.DataFrame:
    """Largest `measure` first: the overshoot, or else the case's highest value of `amount`."""
    if amount is None:
        measure = breaches["overshoot"].to_numpy()
    else:
        measure = np.fmax.reduceat(log.numbers(amount), log.traces.offsets[:-1])[breaches["index"]]
    return breaches.assign(measure=measure).sort_values("measure", ascending=False, kind="stable")


def search_rules(
    rules: pd.DataFrame, activity: str | None, templates: Collection[str]
) -> pd.DataFrame:
    if activity:
        rules = rules[rules["sentence"].str.contains(f"'{activity}'", regex=False)]
    if templates:
        rules = rules[rules["rule"].str.match(rf"(?:{'|'.join(templates)})\d*\[")]
    return rules
