"""Which cases fulfil, violate or never activate which rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd

from nsad.declare.automaton import walk
from nsad.declare.formula import OTHER
from nsad.declare.offences import judge
from nsad.declare.rule import Rule
from nsad.declare.values import Values
from nsad.errors import NsadError
from nsad.log.eventlog import CASE, EventLog, Integers, Mask

RARE_SHARE = 0.05
MAX_VERDICTS = 200_000_000  # 1.4 GB
RULES_AT_ONCE, CELLS_AT_ONCE, ROWS_AT_ONCE = 256, 2**22, 2**18

_VERDICTS = pd.Categorical(["vacuous", "fulfilled", "violated", "pending"])


@dataclass(frozen=True, eq=False)
class Conformance:
    """Each array is indexed [rule, case]. A case that is in no mask is vacuous."""

    log: EventLog
    rules: tuple[Rule, ...]
    fulfilled: Mask
    violated: Mask
    pending: Mask  # nothing is broken, but a deadline was still running when the export ended
    # The one-based event that breaks the rule: length + 1 if only the end does, 0 if nothing does.
    positions: Integers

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
        return self._rows(slice(None)).astype(str)

    def to_frames(self) -> Iterator[pd.DataFrame]:
        """The same rows a few cases at a time, with categories, which are spelled out just once."""
        size = max(1, ROWS_AT_ONCE // max(1, len(self.rules)))
        for start in range(0, len(self.log), size):
            yield self._rows(slice(start, start + size))

    def _rows(self, cases: slice) -> pd.DataFrame:
        ids = self.log.case_ids[cases]
        rows, rules = np.indices((len(ids), len(self.rules)), dtype=np.int32)
        masks = (self.fulfilled, self.violated, self.pending)
        verdicts = sum(np.int8(code) * mask[:, cases] for code, mask in enumerate(masks, start=1))
        return pd.DataFrame(
            {
                CASE: ids.take(rows.ravel()),
                "rule": self._names.take(rules.ravel()),
                "verdict": _VERDICTS.take(np.transpose(verdicts).ravel()),
            }
        )

    @cached_property
    def _names(self) -> pd.Categorical:
        return pd.Categorical(pd.Index(map(str, self.rules), dtype=str))


def check(log: EventLog, rules: Sequence[Rule], until: pd.Timestamp | None = None) -> Conformance:
    """Judge every case by every rule. An activity that the log lacks simply never happens.

    `until` is the end of the export, by default the log's own.
    """
    shape = (len(rules), len(log))
    if len(rules) * len(log) > MAX_VERDICTS:
        raise NsadError(
            f"{len(rules):,} rules on {len(log):,} cases make more than {MAX_VERDICTS:,} verdicts. "
            f"Keep at most {MAX_VERDICTS // len(log):,} rules."
        )
    fulfilled, violated, pending = (np.zeros(shape, dtype=bool) for _ in range(3))
    verdicts = Conformance(
        log, tuple(rules), fulfilled, violated, pending, np.zeros(shape, dtype=np.int32)
    )
    conditioned = np.array([rule.conditioned for rule in rules], dtype=bool)
    _check_variants(verdicts, np.flatnonzero(~conditioned))
    values = Values(log, until)
    for row in np.flatnonzero(conditioned).tolist():
        _check_events(verdicts, row, values)
    return verdicts


def _check_variants(verdicts: Conformance, rows: Integers) -> None:
    """Fills in rules without conditions, for which all cases of a variant are alike."""
    if not len(rows):
        return
    log = verdicts.log
    variants, holding = log.traces.variants, cache(partial(_holding, log))
    size = np.clip(CELLS_AT_ONCE // len(log), 1, RULES_AT_ONCE)
    for batch in (rows[start : start + size] for start in range(0, len(rows), size)):
        rules = [verdicts.rules[row] for row in batch]
        table, starts, accepting = _stack_automata(rules, log.activities)
        states, survived = walk(variants.traces, table, starts, doomed=0)
        satisfied = accepting[states]
        activated = np.ones_like(satisfied)
        for row, rule in zip(activated, rules, strict=True):
            if rule.triggers:
                row &= np.any([holding(name) for name in rule.triggers], axis=0)
        positions = np.where(satisfied, 0, survived + 1)
        verdicts.fulfilled[batch] = (satisfied & activated).take(variants.of_case, axis=1)
        verdicts.violated[batch] = (~satisfied).take(variants.of_case, axis=1)
        verdicts.positions[batch] = positions.take(variants.of_case, axis=1)


def _check_events(verdicts: Conformance, row: int, values: Values) -> None:
    rule = verdicts.rules[row]
    activated, offences = judge(values, rule)
    broken = offences.take(~offences.pending)
    verdicts.violated[row, broken.cases] = True
    verdicts.pending[row, offences.cases[offences.pending]] = True
    verdicts.pending[row, broken.cases] = False
    activated[offences.cases] = False
    verdicts.fulfilled[row] = activated
    verdicts.positions[row, broken.cases] = broken.positions
    np.minimum.at(verdicts.positions[row], broken.cases, broken.positions)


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
