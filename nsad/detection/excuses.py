"""What a tick excuses, event by event.

The cases that fulfil a rule may hold anomalies of their own, and learning from all of them would
excuse those too. So they vote: what most of them share is the approved behaviour.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nsad.declare.checking import check
from nsad.declare.rule import Rule
from nsad.log.eventlog import ACTIVITY, EventLog, Integers, Traces

Mask = NDArray[np.bool_]
Transition = tuple[int, int]

EDGE = -1  # before the first step and after the last
OWN_SHARE, OWN_LIFT = 1 / 3, 3  # how far an activity must be confined to t+ to belong to its path
CASES_PER_VALUE = 5  # with fewer, a value not seen yet says nothing


@dataclass(frozen=True)
class Excuse:
    """What one rule approves. It holds names, so it applies to next month's log as well."""

    transitions: Sequence[tuple[str | None, str | None]]  # None is the start or the end
    # (activity, attribute, value), with None for any value.
    values: Sequence[tuple[str, str, str | None]]

    def shown_by(self, log: EventLog) -> Mask:
        """The cases that have one of the approved transitions."""
        codes = {None: EDGE} | {name: code for code, name in enumerate(log.activities)}
        approved = [(codes.get(a), codes.get(b)) for a, b in self.transitions]
        variants = log.traces.variants
        owners, transitions = _transitions(variants.traces)
        shown = np.zeros(len(variants.traces), bool)
        shown[owners[transitions.isin([one for one in approved if None not in one])]] = True
        return shown[variants.of_case]

    def approved_values(self, log: EventLog, attribute: str) -> Mask:
        approved = np.zeros(len(log.events), bool)
        for activity, column, value in self.values:
            if column == attribute:
                rows = np.flatnonzero(log.events[ACTIVITY] == activity)
                values = log.events[attribute].iloc[rows].astype(str)
                approved[rows if value is None else rows[values == value]] = True
        return approved


def find_excuse(
    log: EventLog, covered: Mask, flagged: Mask, attributes: Iterable[str] = ()
) -> tuple[Excuse, Mask]:
    """A rule's excuse, and its witnesses: the `covered` cases with no other odd step."""
    variants = log.traces.variants
    in_path, unflagged = (
        np.bincount(variants.of_case[mask], minlength=len(variants.traces))
        for mask in (covered, ~flagged)
    )
    traces = {index: variants.traces[index].tolist() for index in np.flatnonzero(in_path)}
    ordinary = variants.traces.take(np.flatnonzero(unflagged))
    own = _own_activities(log, covered)
    vote = _Vote([(trace, in_path[index]) for index, trace in traces.items()], ordinary, own)
    sound = np.zeros(len(in_path), bool)
    sound[list(traces)] = [vote.accepts(trace) for trace in traces.values()]
    witnesses = covered & sound[variants.of_case]

    seen = {one for index in np.flatnonzero(sound) for one in _pairs(traces[index])}
    approved = sorted(one for one in seen if one not in vote.ordinary or own & {*one})
    names = [*log.activities, None]
    events = log.events.iloc[log.traces.events_of(np.flatnonzero(witnesses))]
    own_names = {log.activities[code] for code in own}
    values = [one for column in attributes for one in _approved_values(events, column, own_names)]
    transitions = [(names[a], names[b]) for a, b in approved]
    return Excuse(transitions, values if approved else []), witnesses


def unexcused_cases(log: EventLog, rule: Rule, flagged: Mask) -> Mask:
    """The covered cases with an odd step that a tick on this rule would not excuse."""
    covered = check(log, [rule]).covered[0]
    return covered & ~find_excuse(log, covered, flagged)[1]


class _Vote:
    def __init__(self, cases: list[tuple[list[int], int]], ordinary: Traces, own: set[int]) -> None:
        self.ordinary: set[Transition] = set(_transitions(ordinary)[1].unique())
        self.own = own
        repeats = pd.DataFrame({"trace": ordinary.owners, "step": ordinary.values}).value_counts()
        self.ordinary_repeats: dict[int, int] = repeats.groupby("step").max().to_dict()
        self.votes: Counter[Transition] = Counter()
        self.occurrences: Counter[tuple[int, int]] = Counter()  # by step and "at least so often"
        for trace, count in cases:
            self.votes.update(dict.fromkeys(_pairs(trace), count))
            for step, times in Counter(trace).items():
                self.occurrences.update({(step, nth + 1): count for nth in range(times)})
        self.best_exit: Counter[int] = Counter()
        self.best_entry: Counter[int] = Counter()
        for (a, b), votes in self.votes.items():
            self.best_exit[a] = max(self.best_exit[a], votes)
            self.best_entry[b] = max(self.best_entry[b], votes)
        self.quorum = min(2, sum(count for _, count in cases))

    def accepts(self, trace: list[int]) -> bool:
        return (
            all(self._agreed(one) or self._is_new_branch(one) for one in _pairs(trace))
            and not any(self._too_often(step, times) for step, times in Counter(trace).items())
            and not self._has_insertion(trace)
        )

    def _agreed(self, transition: Transition) -> bool:
        a, b = transition
        votes = self.votes[transition]
        rival = max(self.best_exit[a], self.best_entry[b])
        return transition in self.ordinary or (votes >= self.quorum and 2 * votes > rival)

    def _is_new_branch(self, transition: Transition) -> bool:
        """A step that only this path has may come and go in any way that is not outvoted."""
        a, b = transition
        votes = self.votes[transition]
        leaves = a in self.own and 2 * votes > self.best_exit[a]
        enters = b in self.own and 2 * votes > self.best_entry[b]
        return leaves or enters

    def _too_often(self, step: int, times: int) -> bool:
        if times <= self.ordinary_repeats.get(step, 1):
            return False
        votes = self.occurrences[step, times]
        return votes < self.quorum or 2 * votes <= self.occurrences[step, 1]

    def _has_insertion(self, trace: list[int]) -> bool:
        """Whether steps that one case alone has merely interrupt what the others do."""
        shared = [step for step in trace if self.occurrences[step, 1] >= self.quorum]
        bridges = set(_pairs(shared)) - set(_pairs(trace))
        lone = {*trace} - {*shared}
        return bool(lone & self.own) and any(self.votes[one] >= self.quorum for one in bridges)


def _own_activities(log: EventLog, covered: Mask) -> set[int]:
    size = len(log.activities)
    inside = np.bincount(log.traces.take(np.flatnonzero(covered)).values, minlength=size)
    share = inside / np.bincount(log.traces.values, minlength=size)
    return set(np.flatnonzero(share >= max(OWN_SHARE, OWN_LIFT * covered.mean())).tolist())


def _approved_values(
    events: pd.DataFrame, attribute: str, own: set[str]
) -> Iterable[tuple[str, str, str | None]]:
    for activity, values in events.groupby(ACTIVITY, observed=True)[attribute]:
        counts = values.dropna().astype(str).value_counts()
        if activity in own and CASES_PER_VALUE * (len(counts) - 1) >= counts.sum() - 1:
            yield activity, attribute, None
        else:
            least = 2 if activity in own else max(2, len(values) / 3)
            yield from ((activity, attribute, value) for value in counts.index[counts >= least])


def _pairs(trace: list[int]) -> Iterable[Transition]:
    return pairwise([EDGE, *trace, EDGE])


def _transitions(traces: Traces) -> tuple[Integers, pd.MultiIndex]:
    """Every transition of these traces, and the trace that it is in."""
    before = np.insert(traces.values, traces.offsets[:-1], EDGE)
    after = np.insert(traces.values, traces.offsets[1:], EDGE)
    owners = np.repeat(np.arange(len(traces)), traces.lengths + 1)
    return owners, pd.MultiIndex.from_arrays([before, after])
