"""The usual rules that one case breaks, in whichever order its tied events happened."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from nsad.declare.rule import MAX_COUNT, Rule
from nsad.detection.perspectives.flow.norms import EDGE, KEPT, Norms, Pair
from nsad.log.boundaries import tied_with_previous
from nsad.log.eventlog import EventLog, Integers
from nsad.log.window import Cuts

FEWEST_CASES = 4  # fewer make no habit
NEGLIGIBLE_SHARE = 0.005  # differences below it are chance, and must not change a cause


@dataclass(frozen=True)
class Case:
    steps: tuple[str, ...]
    moments: tuple[int, ...]  # ascending, and equal for events at the same time
    already_begun: bool = False
    still_running: bool = False

    @cached_property
    def events(self) -> dict[str, list[int]]:
        """Where each step happens."""
        events: dict[str, list[int]] = {}
        for event, step in enumerate(self.steps):
            events.setdefault(step, []).append(event)
        return events

    def step(self, event: int) -> str:
        return self.steps[event] if 0 <= event < len(self.steps) else EDGE

    def tied_with(self, event: int) -> range:
        if self.step(event) == EDGE:
            return range(event, event + 1)
        moment = self.moments[event]
        return range(bisect_left(self.moments, moment), bisect_right(self.moments, moment))


def cases_of(log: EventLog, cuts: Cuts, indices: Integers) -> Iterator[Case]:
    later = ~tied_with_previous(log) if len(indices) else np.empty(0, bool)
    for index in indices:
        moments = later[slice(*log.traces.offsets[index : index + 2])].cumsum()
        begun, running = bool(cuts.already_begun[index]), bool(cuts.still_running[index])
        yield Case(tuple(log.trace(index)), tuple(moments.tolist()), begun, running)


class Break(NamedTuple):
    template: str
    activities: tuple[str, ...]
    event: int  # from zero; for a transition, the event after it
    broken: int  # learnt cases that do the same
    expected: float  # learnt cases that could have
    partner: int | None = None  # the other event involved
    missing: str | None = None  # the step that the case lacks
    times: int = 1

    @property
    def rule(self) -> Rule:
        return Rule(self.template, self.activities, self.times)

    @property
    def strength(self) -> float:
        return -math.log(max(self.broken, 1) / (self.expected + 1) + NEGLIGIBLE_SHARE)


class UsualRules:
    """The rules that at most a `share` of the learnt cases break."""

    def __init__(self, norms: Norms, share: float) -> None:
        self.norms, self.share = norms, share
        self._demands_of = cache(self._demands)
        self._mandatory = [
            (step, norms.cases - norms.having(step))
            for step in norms.steps["step"]
            if self.holds(norms.cases - norms.having(step), norms.cases)
        ]

    def holds(self, broken: int, expected: float) -> bool:
        """The one case is that at hand, which lets a path of a few cases have habits too."""
        return expected >= FEWEST_CASES and broken <= self.share * expected + 1

    def orders(self, first: str, second: str) -> bool:
        """Whether the cases that have both steps have them in this order."""
        pair = self.norms.pairs_of(second).get(first, Pair())
        return self.holds(pair.later, pair.together)

    def broken_by(self, case: Case, suspects: Collection[str]) -> list[Break]:
        """Of the rules that forbid a step beside another, only those on a step in `suspects`."""
        found = [*self._absences(case), *self._repetitions(case)]
        for step in case.events:
            found += self._unmet_demands(case, step)
            for other in case.events if step in suspects else suspects:
                if other != step:
                    found += self._forbidden_after(case, step, other)
        return found

    def all_broken_by(self, case: Case) -> list[Break]:
        """With the odd transitions, and the steps that most cases do without."""
        norms, ways = self.norms, range(len(case.steps) + 1)
        extras = [
            Break("Absence", (step,), events[0], norms.having(step), norms.cases)
            for step, events in case.events.items()
            if self.holds(norms.having(step), norms.cases)
        ]
        transitions = filter(None, (self.odd_transition(case, event) for event in ways))
        return [*self.broken_by(case, case.events), *extras, *transitions]

    def odd_transition(self, case: Case, event: int) -> Break | None:
        """The way into this event, or past the last one, if hardly a case takes it."""
        before, after = case.tied_with(event - 1), case.tied_with(event)
        unseen = (
            case.already_begun if event == 0 else case.still_running and event == len(case.steps)
        )
        if unseen or before == after:
            return None
        norms, sides = self.norms, ({*map(case.step, tied)} for tied in (before, after))
        if not all(
            self.holds(norms.going(a, b), min(norms.having(a), norms.having(b)))
            for a, b in product(*sides)
        ):
            return None
        a, b = case.step(event - 1), case.step(event)
        template = "Not Init" if a == EDGE else "Not End" if b == EDGE else "Not Chain Succession"
        expected = min(norms.having(a), norms.having(b))
        return Break(template, tuple(filter(None, (a, b))), event, norms.going(a, b), expected)

    def _demands(self, step: str) -> list[tuple[str, str, int]]:
        """What usually comes with a step: the template, the other step, and the cases without."""
        cases, repeating = self.norms.having(step), self.norms.having(step, 2)
        return [
            (template, other, cases - getattr(pair, field))
            for other, pair in self.norms.pairs_of(step).items()
            if self.holds(cases - pair.together, cases)
            for field, template in (KEPT | {"together": "Responded Existence"}).items()
            if self.holds(cases - getattr(pair, field), cases)
            # Where each repetition breaks it, an alternating rule only says "not twice".
            and not (template.startswith("Alternate") and cases - getattr(pair, field) >= repeating)
        ]

    def _unmet_demands(self, case: Case, step: str) -> Iterator[Break]:
        own, cases = case.events[step], self.norms.having(step)
        for template, other, broken in self._demands_of(step):
            others = case.events.get(other, [])
            if unmet := _unmet(template, case, own, others):
                names = (other, step) if template.endswith("Precedence") else (step, other)
                missing = None if others else other
                yield Break(template, names, unmet[0], broken, cases, unmet[1], missing)

    def _forbidden_after(self, case: Case, step: str, other: str) -> Iterator[Break]:
        own, others, norms = case.events[step], case.events[other], self.norms
        pair = norms.pairs_of(step).get(other, Pair())
        by_chance = norms.having(step) * norms.having(other) / norms.cases
        if own[0] < others[0] and self.holds(pair.together, by_chance):
            names = tuple(sorted((step, other)))
            yield Break("Not Co-Existence", names, others[0], pair.together, by_chance, own[0])
        expected, start = max(pair.together, by_chance), case.moments[own[0]]
        if case.moments[others[-1]] > start and self.holds(pair.later, expected):
            event = next(at for at in others if case.moments[at] > start)
            partner = max(at for at in own if case.moments[at] < case.moments[event])
            yield Break("Not Response", (step, other), event, pair.later, expected, partner)

    def _repetitions(self, case: Case) -> Iterator[Break]:
        for step, own in case.events.items():
            cases = self.norms.having(step)
            for times in range(2, min(len(own), MAX_COUNT) + 1):
                if self.holds(broken := self.norms.having(step, times), cases):
                    event, partner = own[times - 1], own[times - 2]
                    yield Break("Absence", (step,), event, broken, cases, partner, times=times)
                    break

    def _absences(self, case: Case) -> Iterator[Break]:
        if not (case.already_begun or case.still_running):
            for step, broken in self._mandatory:
                if step not in case.events:
                    yield Break("Existence", (step,), 0, broken, self.norms.cases, missing=step)


def _unmet(
    template: str, case: Case, own: list[int], others: list[int]
) -> tuple[int, int | None] | None:
    """The event of `own` whose demand `others` do not meet, and the one that is misplaced."""
    moments = case.moments
    match template:
        case "Precedence" if not case.already_begun:
            if not others:
                return own[0], None
            return (own[0], others[0]) if moments[others[0]] > moments[own[0]] else None
        case "Response" if not case.still_running:
            if not others:
                return own[-1], None
            return (own[-1], others[-1]) if moments[others[-1]] < moments[own[-1]] else None
        case "Responded Existence" if not (others or case.already_begun or case.still_running):
            return own[0], None
        case "Alternate Precedence" | "Alternate Response" if others and len(own) > 1:
            gap = _without_between(case, own, others)
            return gap and (gap[template == "Alternate Precedence"], None)
    return None


def _without_between(case: Case, own: list[int], others: list[int]) -> tuple[int, int] | None:
    """The first two successive events of `own` that none of `others` can lie between."""
    moments = [case.moments[event] for event in others]
    for first, second in pairwise(own):
        if bisect_left(moments, case.moments[first]) == bisect_right(moments, case.moments[second]):
            return first, second
    return None
