"""The condition under which a rare activity happens, such as an amount above a round limit."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nsad.declare.checking import check
from nsad.declare.conditions import activation, target
from nsad.declare.mining.splits import Amounts, Categories, Column, Split, fit_of
from nsad.declare.rule import Rule
from nsad.declare.values import MISSING, Values
from nsad.declare.wording import only_when
from nsad.log.attributes import amount_candidates, attribute_candidates
from nsad.log.eventlog import EventLog, Integers

# A tick flags each case that fails the condition, so a mere tendency will not do: the activity must
# be this many times likelier with the condition than without.
MIN_LIFT = 20
FALSE_DISCOVERIES = 0.01  # the chance that a log with unrelated columns gets any condition
MIN_CASES = 5  # fewer show no policy, however unlikely their likeness is


@dataclass(frozen=True, eq=False)
class Explained:
    rule: Rule  # violated where the activity happens without the condition
    sentence: str  # the condition alone
    fulfilling: Integers  # cases
    violating: Integers


class ConditionMiner:
    """Looks only at values that a case had before the activity happened."""

    def __init__(self, log: EventLog, rare_activities: int, min_confidence: float) -> None:
        self.log, self.values, self.min_confidence = log, Values(log), min_confidence
        self.rare_activities = rare_activities

    def explain(self, lead: Rule) -> Explained | None:
        """A stricter rule than `lead`, whose only trigger is the rare activity."""
        [activity] = lead.triggers
        if not self.has_columns:
            return None
        events = self.values.events_of(activity)
        cases, firsts = np.unique(self.log.traces.owners[events], return_index=True)
        if len(cases) < MIN_CASES:
            return None
        found = [self._sharp_split(one, activity, cases, events[firsts]) for one in self._columns]
        for _, column, split in sorted(filter(None, found), key=lambda fitted: -fitted[0]):
            for rule in self._rules(lead, column, split, cases):
                verdicts = check(self.log, [rule])
                good, bad = map(np.flatnonzero, (verdicts.fulfilled[0], verdicts.violated[0]))
                if len(good) >= self.min_confidence * len(cases):
                    said = only_when(f"'{activity}'", split.on(activation(column.name)))
                    return Explained(rule, said, good, bad)
        return None

    @property
    def has_columns(self) -> bool:
        return bool(self._columns)

    @cached_property
    def _columns(self) -> list[Column]:
        amounts = amount_candidates(self.log)
        columns = [
            (Amounts if name in amounts else Categories)(self.values, name)
            for name in dict.fromkeys([*amounts, *attribute_candidates(self.log)])
        ]
        return [column for column in columns if not column.tells_the_end]

    def _sharp_split(
        self, column: Column, activity: str, cases: Integers, events: Integers
    ) -> tuple[float, Column, Split] | None:
        """The column's best condition and how well it fits, if it is sharp and no accident."""
        bins = column.bins[cases]
        in_advance = (bins != MISSING) & (column.of_the_case | (column.events[cases] < events))
        known = column.totals.sum()
        if in_advance.sum() < max(1, self.min_confidence * len(cases)) or known < 2 * len(cases):
            return None
        hits = np.bincount(bins[in_advance], minlength=len(column.totals))
        split = column.best_split(hits)
        outside = known - split.cases
        lift = split.hits / max(split.cases, 1) * outside / (hits.sum() - split.hits + 1)
        if split.hits < self.min_confidence * len(cases) or lift < MIN_LIFT:
            return None
        fit = float(fit_of(np.array(split.hits), np.array(split.cases), hits.sum(), known))
        tries = split.alternatives * len(self._columns) * self.rare_activities
        if fit < np.log(tries / FALSE_DISCOVERIES) or column.restates(activity, split):
            return None
        return fit, column, split

    def _rules(self, lead: Rule, column: Column, split: Split, cases: Integers) -> Iterator[Rule]:
        """The condition goes where the target's does, so that failing it is a violation."""
        if column.of_the_case and lead.links[0].wanted:
            yield replace(lead, target=split.on(activation(column.name)))
        sources = column.events[cases[column.bins[cases] != MISSING]]
        source = self.log.activities[np.bincount(self.log.traces.values[sources]).argmax()]
        yield Rule("Precedence", (source, *lead.triggers), target=split.on(target(column.name)))
