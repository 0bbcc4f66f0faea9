"""Deadlines and four-eyes rules that a log nearly always keeps, for an expert to require."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from nsad.declare.checking import RARE_SHARE, check
from nsad.declare.conditions import SECONDS, same, within
from nsad.declare.limits import measured
from nsad.declare.rule import Rule
from nsad.declare.values import MISSING, Values
from nsad.log.eventlog import RESOURCE, TIMESTAMP, EventLog, Integers
from nsad.log.transitions import neighbours

DEADLINE, FOUR_EYES = "deadline", "four eyes"
MOST_OF_A_KIND = 10
MIN_CASES = 60  # with fewer, even no exception at all does not show that 95% keep a rule
USUAL = 0.95  # of the cases that activate a proposed rule keep it
TIMELY = 0.99  # of the waits are within a proposed deadline

_DEADLINES = [
    within(most, unit)
    for unit, amounts in {
        "m": (1, 5, 10, 15, 30),
        "h": (1, 2, 3, 4, 6, 8, 12),
        "d": (1, 2, 3, 5, 7, 10, 14, 21, 30, 45, 60, 90, 120, 180, 270, 365),
    }.items()
    for most in amounts
]


@dataclass(frozen=True)
class Proposal:
    kind: str  # DEADLINE or FOUR_EYES
    rule: Rule
    fulfilled: int  # cases; for four eyes, those with both steps
    violated: int
    pending: int = 0


def proposals(log: EventLog) -> list[Proposal]:
    """Deadlines, then four-eyes rules, each with those that matter to most cases first."""
    deadlines = _deadlines(log) if TIMESTAMP in log.events else ()
    four_eyes = _four_eyes(log) if RESOURCE in log.events else ()
    return [*islice(deadlines, MOST_OF_A_KIND), *islice(four_eyes, MOST_OF_A_KIND)]


def _deadlines(log: EventLog) -> Iterator[Proposal]:
    for pair in _common_steps(log):
        # Response also catches a step that never comes, so it goes first.
        for template in ("Response", "Precedence"):
            rule = Rule(template, pair, time=within(1, "d"))
            waits = measured(log, rule)
            if waits is None or not len(waits.values):
                continue
            seconds = np.quantile(waits.values, TIMELY, method="higher") * SECONDS["d"]
            limit = next((d for d in _DEADLINES if seconds <= d.most * SECONDS[d.unit]), None)
            if limit in (None, _DEADLINES[0]):  # nobody waits for what takes under a minute
                continue
            verdicts = check(log, [rule := replace(rule, time=limit)])
            masks = (verdicts.fulfilled, verdicts.violated, verdicts.pending)
            kept, broken, pending = (int(mask.sum()) for mask in masks)
            if kept >= max(MIN_CASES, USUAL * (kept + broken + pending)):
                yield Proposal(DEADLINE, rule, kept, broken, pending)
                break


def _common_steps(log: EventLog) -> list[tuple[str, str]]:
    """Pairs of activities that directly follow each other in many cases, commonest first."""
    traces, names = log.traces, log.activities
    after = neighbours(traces, MISSING)[1]
    steps = pd.DataFrame({"case": traces.owners, "source": traces.values, "target": after})
    steps = steps[(after != MISSING) & (after != traces.values)].drop_duplicates()
    cases = steps[["source", "target"]].value_counts()
    common = cases[cases >= max(MIN_CASES, RARE_SHARE * len(log))].head(5 * MOST_OF_A_KIND)
    return [(names[source], names[target]) for source, target in common.index]


def _four_eyes(log: EventLog) -> Iterator[Proposal]:
    """First the pairs that one person does far less often than chance would have it."""
    people, names = Values(log).names(RESOURCE)
    known = np.flatnonzero(people != MISSING)
    if not len(known):
        return
    people, cases, activities = people[known], log.traces.owners[known], log.traces.values[known]
    size = len(log.activities)
    together = _shared(cases, activities, size)
    by_one = _shared(pd.factorize(cases * len(names) + people)[0], activities, size)
    staff = csr_array((np.ones(len(known)), (activities, people)), (size, len(names)))
    loads = np.maximum(staff.sum(axis=1), 1)
    manual = staff.max(axis=1).toarray() < USUAL * loads  # else one account does it, or a machine
    common = together >= max(MIN_CASES, RARE_SHARE * len(log))
    apart = common & (by_one <= (1 - USUAL) * together) & np.outer(manual, manual)
    places = np.bincount(activities, known - log.traces.offsets[cases], size) / loads
    pairs = [sorted(pair, key=places.__getitem__) for pair in np.argwhere(np.triu(apart, 1))]
    shares = csr_array(staff / loads[:, None])
    avoided = together * (shares @ shares.T).toarray() - by_one
    pairs.sort(key=lambda pair: (-avoided[*pair].clip(0), -together[*pair]))
    # Steps that one person does in one go would give several rules that say the same.
    one_go = by_one >= USUAL * np.maximum(together.diagonal(), together.diagonal()[:, None])
    said = np.zeros_like(one_go)
    for first, second in pairs:
        if said[first, second]:
            continue
        said |= np.outer(one_go[first], one_go[second])
        pair = (log.activities[first], log.activities[second])
        rule = Rule("Not Responded Existence", pair, target=same(RESOURCE))
        broken = int(check(log, [rule]).violated.sum())
        yield Proposal(FOUR_EYES, rule, int(together[first, second]) - broken, broken)


def _shared(groups: Integers, activities: Integers, size: int) -> Integers:
    """By two activities, the groups that have both."""
    has = csr_array((np.ones(len(groups)), (groups, activities)), (groups.max() + 1, size)).sign()
    return (has.T @ has).toarray().astype(np.int64)
