"""Which cases fulfil, violate or never activate which rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd

from nsad.declare.formula import OTHER
from nsad.declare.rule import Rule
from nsad.errors import NsadError
from nsad.log.eventlog import CASE, EventLog, Integers, Mask, Traces

RARE_SHARE = 0.05
MAX_VERDICTS = 200_000_000  # 1.2 GB
RULES_AT_ONCE, STATES_AT_ONCE = 256, 2**22


@dataclass(frozen=True, eq=False)
class Conformance:
    """Each array is indexed [rule, case]. A case that neither fulfils nor violates is vacuous."""

    log: EventLog
    rules: tuple[Rule, ...]
    fulfilled: Mask
    violated: Mask
    # The one-based event that breaks the rule: length + 1 if only the end does, 0 if nothing does.
    positions: Integers

    @property
    def at_end(self) -> Mask:
        """Violations that further events could still have mended."""
        return self.positions > self.log.traces.lengths

    @cached_property
    def covered(self) -> Mask:
        """The cases that a tick declares legitimate (t+).

        With a single trigger these are the fulfilling cases. Other rules may be fulfilled by the
        whole log, so they cover only the minority that their activities single out in this log.
        """
        covered = self.fulfilled.copy()
        for row, rule in zip(covered, self.rules, strict=True):
            if len(rule.triggers) != 1:
                row &= _singled_out(self.log, rule, row)
        return covered

    def to_frame(self) -> pd.DataFrame:
        """One row for each case and rule: `case, rule, verdict`."""
        cases, rules = np.indices((len(self.log), len(self.rules)), dtype=np.int32)
        verdicts = self.fulfilled.astype(np.int8) + 2 * self.violated.astype(np.int8)
        return pd.DataFrame(
            {
                CASE: self.log.case_ids.take(cases.ravel()),
                "rule": pd.Index(map(str, self.rules), dtype=str).take(rules.ravel()),
                "verdict": pd.Index(["vacuous", "fulfilled", "violated"]).take(verdicts.T.ravel()),
            }
        )


def check(log: EventLog, rules: Sequence[Rule]) -> Conformance:
    """Judge every case by every rule. An activity that the log lacks simply never happens."""
    shape = (len(rules), len(log))
    if len(rules) * len(log) > MAX_VERDICTS:
        raise NsadError(
            f"{len(rules):,} rules on {len(log):,} cases make more than {MAX_VERDICTS:,} verdicts. "
            f"Keep at most {MAX_VERDICTS // len(log):,} rules."
        )
    variants = log.traces.variants
    holding = cache(partial(_holding, log))
    fulfilled, violated = np.zeros(shape, dtype=bool), np.zeros(shape, dtype=bool)
    positions = np.zeros(shape, dtype=np.int32)
    size = np.clip(STATES_AT_ONCE // len(variants.traces), 1, RULES_AT_ONCE)
    for batch in (slice(start, start + size) for start in range(0, len(rules), size)):
        automata = _stack_automata(rules[batch], log.activities)
        satisfied, survived = _walk(variants.traces, *automata)
        activated = np.ones_like(satisfied)
        for row, rule in zip(activated, rules[batch], strict=True):
            if rule.triggers:
                row &= np.any([holding(name) for name in rule.triggers], axis=0)
        fulfilled[batch] = (satisfied & activated).take(variants.of_case, axis=1)
        violated[batch] = (~satisfied).take(variants.of_case, axis=1)
        positions[batch] = np.where(satisfied, 0, survived + 1).take(variants.of_case, axis=1)
    return Conformance(log, tuple(rules), fulfilled, violated, positions)


def _holding(log: EventLog, activity: str) -> Mask:
    """The variants in which the activity happens."""
    traces = log.traces.variants.traces
    found = np.zeros(len(traces), dtype=bool)
    if activity in log.activities:
        found[traces.owners[traces.values == log.activities.index(activity)]] = True
    return found


def _singled_out(log: EventLog, rule: Rule, fulfilled: Mask) -> Mask:
    """The fulfilling cases with the rule's rarer activity; with both, if both are rare."""
    of_case = log.traces.variants.of_case
    groups = [fulfilled, *(fulfilled & _holding(log, name)[of_case] for name in rule.activities)]
    shares = np.mean(groups, axis=1)
    largest = np.clip(shares.min(initial=1, where=shares > 0), RARE_SHARE, 0.5)
    return np.array(groups)[shares <= largest].any(axis=0)


def _stack_automata(
    rules: Sequence[Rule], activities: list[str]
) -> tuple[Integers, Integers, Mask]:
    """All automata in one table, by [activity, state], with their start and accepting states.

    They share state 0 as their doomed state.
    """
    codes = {name: code for code, name in enumerate(activities)}
    sizes = np.array([len(rule.automaton) for rule in rules], dtype=np.int32)
    starts = np.cumsum(sizes, dtype=np.int32) - sizes + 1
    table = np.zeros((len(activities), sizes.sum() + 1), dtype=np.int32)
    accepting = np.zeros(sizes.sum() + 1, dtype=bool)
    for rule, start in zip(rules, starts, strict=True):
        automaton = rule.automaton
        own = slice(start, start + len(automaton))
        targets = np.where(automaton.doomed, 0, np.r_[own])[automaton.transitions]
        table[:, own] = targets[:, OTHER]
        for name in codes.keys() & rule.activities:
            table[codes[name], own] = targets[:, rule.symbol(name)]
        accepting[own] = automaton.accepting
    return table, starts, accepting


def _walk(
    traces: Traces, table: Integers, starts: Integers, accepting: Mask
) -> tuple[Mask, Integers]:
    """By [rule, trace]: whether the automaton accepts, and how many events it survives."""
    order, still_going = longest_first(traces.lengths)
    firsts = traces.offsets[order]
    rows = traces.values * table.shape[1]
    states = np.tile(starts, (len(traces), 1))
    survived = np.zeros_like(states)
    for position, count in enumerate(still_going):
        current = states[:count]
        table.take(current + rows[firsts[:count] + position, None], out=current, mode="clip")
        survived[:count] += current != 0
    restore = np.argsort(order)
    return accepting[states[restore].T], survived[restore].T


def longest_first(lengths: Integers) -> tuple[Integers, Integers]:
    """An order in which the walks still going are a prefix, and its size at each step."""
    return np.argsort(-lengths, kind="stable"), len(lengths) - np.cumsum(np.bincount(lengths))[:-1]
