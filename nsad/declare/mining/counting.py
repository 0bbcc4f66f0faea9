"""How many cases activate and fulfil each possible rule, for all templates in one pass."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.sparse import csr_array

from nsad.declare.automaton import Automaton, automaton_of, product
from nsad.declare.formula import OTHER, A, B
from nsad.declare.mining.occurrences import NO_GROUP, Occurrences
from nsad.declare.rule import Rule
from nsad.declare.templates import TEMPLATES
from nsad.log.eventlog import EventLog, Integers, Mask

MINED_COUNTS = (1, 2, 3)


@dataclass(frozen=True)
class Shape:
    """A template seen from its anchor: its only trigger, or else its first activity."""

    template: str
    count: int = 1

    @property
    def triggers(self) -> int:
        return len(TEMPLATES[self.template].triggers)

    @property
    def anchor_last(self) -> bool:
        return TEMPLATES[self.template].triggers == (B,)

    @property
    def symmetric(self) -> bool:
        """Whether exchanging the activities gives the same rule."""
        return self.triggers != 1 and self.automaton.implies(self.automaton.swapped())

    @property
    def demanding(self) -> bool:
        """Whether the anchor needs its partner, rather than forbids something."""
        return not self.automaton.accepts([A])

    @cached_property
    def automaton(self) -> Automaton:
        """Reads the anchor as A and its partner as B."""
        automaton = automaton_of(TEMPLATES[self.template].formula(self.count))
        return automaton.swapped() if self.anchor_last else automaton

    def rule(self, anchor: str, partner: str) -> Rule:
        activities = (partner, anchor) if self.anchor_last else (anchor, partner)
        return Rule(self.template, activities[: TEMPLATES[self.template].arity], self.count)


BINARY = tuple(Shape(name) for name, template in TEMPLATES.items() if template.arity == 2)
UNARY = tuple(
    Shape(name, count)
    for name, template in TEMPLATES.items()
    if template.arity == 1 and template.mined
    for count in (MINED_COUNTS if template.counted else (1,))
)


class Census:
    """Counts for the rules whose anchor is a wanted activity."""

    def __init__(self, log: EventLog, occurrences: Occurrences, wanted: Mask) -> None:
        self.occurrences = occurrences
        self.total = len(log)
        self.cases = occurrences.cases_by_activity
        size, transitions = len(log.activities), _all_at_once(BINARY)[0]
        # By [pair of activities, final state], the cases that hold both; the lower code is A.
        self._endings = csr_array((size * size, len(transitions)), dtype=np.int32)
        batches: list[tuple[Integers, Integers, Integers]] = []
        for a, b in occurrences.pairs(wanted):
            pairs = occurrences.activity[a] * size + occurrences.activity[b]
            batches.append((occurrences.cases[a], pairs, occurrences.walk(transitions, a, b)))
            if sum(len(pairs) for _, pairs, _ in batches) > size * size:
                self._add(batches)
        self._add(batches)

    def binary(self, anchor: int) -> tuple[Integers, Integers]:
        """Cases that activate and cases that fulfil, by [partner, shape]."""
        size = len(self.cases)
        partners = np.arange(size)
        endings = self._endings[np.minimum(anchor, partners) * size + np.maximum(anchor, partners)]
        _, accepting, accepting_swapped = _all_at_once(BINARY)
        together = endings.sum(axis=1)
        fulfilled = np.where(
            (anchor < partners)[:, None], endings @ accepting, endings @ accepting_swapped
        )
        only_anchor, only_partner = self.cases[anchor] - together, self.cases - together
        neither = self.total - together - only_anchor - only_partner
        apart = np.stack([only_anchor, only_partner, neither], axis=1)
        activates, fulfils = _verdicts_apart(BINARY)
        return together[:, None] + apart @ activates, fulfilled + apart @ fulfils

    @cached_property
    def unary(self) -> Integers:
        """Cases that fulfil, by [activity, shape]. Every case activates."""
        occurrences = self.occurrences
        transitions, accepting, _ = _all_at_once(UNARY)
        groups = np.arange(len(occurrences.activity))
        states = occurrences.walk(transitions, groups, np.full_like(groups, NO_GROUP))
        shape = (len(self.cases), len(transitions))
        endings = csr_array((occurrences.cases, (occurrences.activity, states)), shape=shape)
        without = np.outer(self.total - self.cases, _verdicts_apart(UNARY)[1][OTHER])
        return endings @ accepting + without

    def _add(self, batches: list[tuple[Integers, Integers, Integers]]) -> None:
        """Each addition costs as much as the whole table, so batches wait until it pays."""
        if batches:
            cases, pairs, states = map(np.concatenate, zip(*batches, strict=True))
            self._endings += csr_array((cases, (pairs, states)), shape=self._endings.shape)
            batches.clear()


def fulfilling(
    occurrences: Occurrences, shapes: Integers, groups: Integers, partners: Integers
) -> Mask:
    """Whether each group's variant fulfils the binary rule of this shape, anchor and partner."""
    transitions, accepting, _ = _all_at_once(BINARY)
    partner_groups = occurrences.find(occurrences.variant[groups], partners)
    return accepting[occurrences.walk(transitions, groups, partner_groups), shapes] == 1


@cache
def _all_at_once(shapes: tuple[Shape, ...]) -> tuple[Integers, Integers, Integers]:
    """One automaton, and by [state, shape] whether it accepts: as read, and with A, B swapped."""
    automata = [shape.automaton for shape in shapes]
    transitions, accepting = product(automata + [automaton.swapped() for automaton in automata])
    as_read, swapped = np.hsplit(accepting.astype(np.int32), 2)
    return transitions, as_read.copy(), swapped.copy()


@cache
def _verdicts_apart(shapes: tuple[Shape, ...]) -> tuple[Integers, Integers]:
    """Whether a case with only A, only B or neither activates and fulfils, by [symbol, shape].

    Where and how often the one activity happens matters to no binary template.
    """
    activating = {0: (A, B, OTHER), 1: (A,), 2: (A, B)}
    activates = np.array([np.isin((A, B, OTHER), activating[s.triggers]) for s in shapes]).T
    accepts = np.array([[s.automaton.accepts([x]) for s in shapes] for x in (A, B, OTHER)])
    return activates.astype(np.int64), (activates & accepts).astype(np.int64)
