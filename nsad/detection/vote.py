"""Which cases of t+ show the approved behaviour and nothing else.

The cases that fulfil a rule may hold anomalies of their own, and learning from all of them would
excuse those too. So they vote: what most of them share is the approved behaviour.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pandas as pd

from nsad.log.eventlog import Integers, Mask, Traces, Variants

Transition = tuple[int, int]

EDGE = -1  # before the first step and after the last
# An activity is the path's own if it is so much commoner in t+ than in the log, and if this share
# of its events stands where it does in t+.
OWN_LIFT, OWN_SHARE = 3, 0.5
CORE_SHARE = 0.7  # of t+: a step that so many cases have is one that the others skip
# A second way through the path's own steps needs no majority, but so many cases and this share.
SECOND_WAY_CASES, SECOND_WAY_SHARE = 5, 0.05


class Vote:
    def __init__(self, variants: Variants, in_path: Integers, ordinary: Mask) -> None:
        """`in_path` counts each variant's cases in t+, and `ordinary` marks unflagged variants."""
        usual = variants.traces.take(np.flatnonzero(ordinary))
        owners, transitions = transitions_of(usual)
        cases = (
            pd.Series(variants.counts[ordinary][owners], transitions).groupby(level=[0, 1]).sum()
        )
        self._ordinary: set[Transition] = set(cases.index)
        self._common: set[Transition] = set(cases.index[cases > in_path.sum()])
        repeats = pd.DataFrame({"trace": usual.owners, "step": usual.values}).value_counts()
        self._ordinary_repeats: dict[int, int] = repeats.groupby("step").max().to_dict()

        traces = {index: variants.traces[index].tolist() for index in np.flatnonzero(in_path)}
        self._votes: Counter[Transition] = Counter()
        self._occurrences: Counter[tuple[int, int]] = Counter()  # by step and "at least so often"
        for index, trace in traces.items():
            self._votes.update(dict.fromkeys(_pairs(trace), in_path[index]))
            for step, times in Counter(trace).items():
                self._occurrences.update({(step, nth + 1): in_path[index] for nth in range(times)})
        self._best_exit: Counter[int] = Counter()
        self._best_entry: Counter[int] = Counter()
        for (a, b), votes in self._votes.items():
            self._best_exit[a] = max(self._best_exit[a], votes)
            self._best_entry[b] = max(self._best_entry[b], votes)
        self._quorum = min(2, in_path.sum())
        self._second_way = max(SECOND_WAY_CASES, SECOND_WAY_SHARE * in_path.sum())
        self.own = _own_activities(variants, in_path, list(self._votes))
        most = CORE_SHARE * in_path.sum()
        self._core = {step for (step, _), cases in self._occurrences.items() if cases >= most}
        self._strays = _mostly_flagged(variants, ordinary) - self.own

        accepted = [index for index, trace in traces.items() if self._accepts(trace)]
        self.sound = np.isin(np.arange(len(in_path)), accepted)  # by variant
        shown = {one for index in accepted for one in _pairs(traces[index])}
        self.approved = sorted(filter(self._is_rare, shown))

    def _accepts(self, trace: list[int]) -> bool:
        odd = {one for one in _pairs(trace) if not self._agreed(one) and not self._branches(one)}
        skips_nothing = self._core <= {*trace}
        if skips_nothing:
            odd = {one for one in odd if not self._is_second_way(one)}
        return (
            odd <= self._other_ways_in_and_out(trace, skips_nothing)
            and not any(self._too_often(step, times) for step, times in Counter(trace).items())
            and not self._has_insertion(trace)
        )

    def _is_rare(self, transition: Transition) -> bool:
        return transition not in self._ordinary or not self.own.isdisjoint(transition)

    def _agreed(self, transition: Transition) -> bool:
        a, b = transition
        votes = self._votes[transition]
        rival = max(self._best_exit[a], self._best_entry[b])
        return transition in self._ordinary or (votes >= self._quorum and 2 * votes > rival)

    def _branches(self, transition: Transition) -> bool:
        """A step that only this path has may come and go in any way that is not outvoted."""
        a, b = transition
        votes = self._votes[transition]
        leaves = a in self.own and 2 * votes > self._best_exit[a]
        enters = b in self.own and 2 * votes > self._best_entry[b]
        return leaves or enters

    def _is_second_way(self, transition: Transition) -> bool:
        return self._votes[transition] >= self._second_way and not self.own.isdisjoint(transition)

    def _other_ways_in_and_out(self, trace: list[int], skips_nothing: bool) -> set[Transition]:
        """Where the path puts a step into the ordinary flow, any ordinary way there will do."""
        ways = set()
        for way_in, way_out in pairwise(_pairs(trace)):
            if (way_in[0], way_out[1]) in self._common:
                for known, other in ((way_in, way_out), (way_out, way_in)):
                    shared = self._votes[other] >= self._quorum
                    if self._is_rare(known) and self._agreed(known) and (shared or skips_nothing):
                        ways.add(other)
        return ways

    def _too_often(self, step: int, times: int) -> bool:
        if times <= self._ordinary_repeats.get(step, 1):
            return False
        votes = self._occurrences[step, times]
        return votes < self._quorum or 2 * votes <= self._occurrences[step, 1]

    def _has_insertion(self, trace: list[int]) -> bool:
        """Whether steps that one case alone has are strays, or interrupt what the others do."""
        shared = [step for step in trace if self._occurrences[step, 1] >= self._quorum]
        bridges = set(_pairs(shared)) - set(_pairs(trace))
        lone = {*trace} - {*shared}
        interrupts = any(self._votes[one] >= self._quorum for one in bridges)
        return bool(lone & self._strays or (lone & self.own and interrupts))


def transitions_of(traces: Traces) -> tuple[Integers, pd.MultiIndex]:
    """Every transition of these traces, and the trace that it is in."""
    before = np.insert(traces.values, traces.offsets[:-1], EDGE)
    after = np.insert(traces.values, traces.offsets[1:], EDGE)
    owners = np.repeat(np.arange(len(traces)), traces.lengths + 1)
    return owners, pd.MultiIndex.from_arrays([before, after])


def _own_activities(variants: Variants, in_path: Integers, shown: list[Transition]) -> set[int]:
    traces = variants.traces
    is_shown = transitions_of(traces)[1].isin(shown)
    ways_in = np.arange(len(traces.values)) + traces.owners
    in_place = is_shown[ways_in] | is_shown[ways_in + 1]
    cases = variants.counts[traces.owners]
    everywhere, inside, alike = (
        np.bincount(traces.values, weights)
        for weights in (cases, in_path[traces.owners], cases * in_place)
    )
    commoner = inside * variants.counts.sum() >= OWN_LIFT * everywhere * in_path.sum()
    return set(np.flatnonzero(commoner & (alike >= OWN_SHARE * everywhere)).tolist())


def _mostly_flagged(variants: Variants, ordinary: Mask) -> set[int]:
    lead = np.where(ordinary, -variants.counts, variants.counts)[variants.traces.owners]
    return set(np.flatnonzero(np.bincount(variants.traces.values, lead) > 0).tolist())


def _pairs(trace: list[int]) -> Iterable[Transition]:
    return pairwise([EDGE, *trace, EDGE])
