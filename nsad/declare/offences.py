"""Judges a rule event by event, as conditions need, and finds each place where it is broken."""

from collections.abc import Callable
from dataclasses import dataclass, fields

import numpy as np

from nsad.declare.automaton import walk
from nsad.declare.formula import OTHER
from nsad.declare.rule import Rule
from nsad.declare.templates import BACKWARD, FORWARD, Link, Reach
from nsad.declare.values import Values
from nsad.log.eventlog import Integers, Mask, Traces

NO_EVENT = -1
PAIRS_AT_ONCE = 2**20


@dataclass(frozen=True, eq=False)
class Offences:
    """A case may have several. Events are rows of the log's `events`, or NO_EVENT."""

    cases: Integers
    positions: Integers  # one-based; the length plus one for the end of the case
    links: Integers  # places in the rule's links
    activations: Integers
    targets: Integers  # the forbidden one, or the nearest that would not do
    ahead: Mask  # whether events after the export could mend it
    behind: Mask  # whether the case has events before the export that could
    pending: Mask  # whether it is `ahead`, and has a deadline that has not passed

    @classmethod
    def join(cls, parts: list["Offences"]) -> "Offences":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def take(self, chosen: Integers | Mask) -> "Offences":
        return Offences(*(column[chosen] for column in vars(self).values()))


def judge(values: Values, rule: Rule, begun: Mask | None = None) -> tuple[Mask, Offences]:
    """Which cases activate the rule, and what offends against it.

    `begun` marks the cases that started before the export did.
    """
    values.require(rule)
    begun = np.zeros(len(values.log), dtype=bool) if begun is None else begun
    if not rule.links:
        return np.ones(len(values.log), dtype=bool), _by_automaton(values, rule, begun)
    pairings = [Pairing(values, rule, link) for link in rule.links]
    activated = np.zeros(len(values.log), dtype=bool)
    for pairing in pairings:
        activated[pairing.cases] = True
    return activated, Offences.join([pairing.offences(begun) for pairing in pairings])


def counts(values: Values, rule: Rule, events: Integers) -> Mask:
    """For a rule without links: whether these events meet its conditions."""
    traces = values.log.traces
    timely = values.in_time(rule.time, traces.offsets[traces.owners[events]], events)
    return timely & values.holds(rule.activation, events, events)


def misplaced(values: Values, rule: Rule, offences: Offences) -> Integers:
    """For each offence that lacks a target, the nearest one on the wrong side, or NO_EVENT.

    Only where all the case's targets precede all its triggers, or follow this one: any other
    target may rightly belong to another activation.
    """
    found, offsets = np.full(len(offences.cases), NO_EVENT), values.log.traces.offsets
    for place, link in enumerate(() if rule.reflexive else rule.links):
        rows = np.flatnonzero((offences.links == place) & (offences.targets == NO_EVENT))
        triggers, targets = (
            values.events_of(rule.activities[s]) for s in (link.trigger, link.target)
        )
        starts, ends = offsets[offences.cases[rows]], offsets[offences.cases[rows] + 1]
        firsts, stops = np.searchsorted(targets, [starts, ends])
        there = firsts < stops
        rows, starts = rows[there], starts[there]
        first, last = targets[firsts[there]], targets[stops[there] - 1]
        if link.reach in FORWARD:
            found[rows] = np.where(
                last < triggers[np.searchsorted(triggers, starts)], last, NO_EVENT
            )
        elif link.reach in BACKWARD:
            found[rows] = np.where(first > offences.activations[rows], first, NO_EVENT)
    return found


class Pairing:
    """The activations of one link, and the stretch of its case in which each looks for a target."""

    def __init__(self, values: Values, rule: Rule, link: Link) -> None:
        self.values, self.rule, self.link = values, rule, link
        events, traces = values.events_of(rule.activities[link.trigger]), values.log.traces
        self.activations = events[values.holds(rule.activation, events, events)]
        self.candidates = values.events_of(rule.activities[link.target])
        self.cases = traces.owners[self.activations]
        self.starts, self.ends = traces.offsets[self.cases], traces.offsets[self.cases + 1]
        self.lows, self.highs = self._stretches()

    def offences(self, begun: Mask) -> Offences:
        wanted, every = self.link.wanted, np.arange(len(self.activations))
        targets = self.nearest(every, self._fits)
        rows = np.flatnonzero((targets == NO_EVENT) == wanted)
        activations, starts, ends = self.activations[rows], self.starts[rows], self.ends[rows]
        targets = self.closest_tries(rows) if wanted else targets[rows]
        # An unmet demand shows where its stretch runs out.
        shown = np.where(targets == NO_EVENT, self.highs[rows] - 1, targets)
        ahead = (self.highs[rows] > ends) & wanted
        behind = (self.lows[rows] < starts) & wanted & begun[self.cases[rows]]
        if limit := self.rule.time:
            ahead &= self.values.time_left(limit, activations)
            behind &= self.values.apart(starts, activations, limit.unit) <= limit.most
        positions = np.maximum(shown, activations) - starts + 1
        links = np.full(len(rows), self.rule.links.index(self.link))
        pending = ahead & self.rule.has_deadline
        return Offences(
            self.cases[rows], positions, links, activations, targets, ahead, behind, pending
        )

    def closest_tries(self, rows: Integers) -> Integers:
        """The nearest target that is right but for its time, or else the nearest of any kind."""
        targets = self.nearest(rows, self.correlates)
        lacking = targets == NO_EVENT
        targets[lacking] = self.nearest(rows[lacking], None)
        return targets

    def nearest(
        self, rows: Integers, passes: Callable[[Integers, Integers], Mask] | None
    ) -> Integers:
        """For these activations, the nearest target that passes the test."""
        own = self.activations[rows]
        lows = np.maximum(self.lows[rows], self.starts[rows])
        highs = np.minimum(self.highs[rows], self.ends[rows])
        first, middle, last = np.searchsorted(self.candidates, [lows, own, highs])
        middle = middle.clip(first, last)
        earlier = self._scan(own, middle - 1, -1, middle - first, passes)
        later = self._scan(own, middle, 1, last - middle, passes)
        closer = earlier == NO_EVENT
        if limit := self.rule.time:
            back, forth = (self.values.apart(own, side, limit.unit) for side in (earlier, later))
            closer |= (later != NO_EVENT) & (forth < back)
        return np.where(closer, later, earlier)

    def _scan(
        self,
        activations: Integers,
        places: Integers,
        direction: int,
        left: Integers,
        passes: Callable[[Integers, Integers], Mask] | None,
    ) -> Integers:
        """Tries ever more candidates at a time, as the nearest one usually settles it."""
        found, open_ = np.full(len(activations), NO_EVENT), np.flatnonzero(left > 0)
        tried = 0
        while len(open_):
            width = max(1, min(tried, PAIRS_AT_ONCE // len(open_)))
            steps = np.minimum(tried + np.arange(width), left[open_, None] - 1)
            targets = self.candidates[places[open_, None] + direction * steps]
            own = np.broadcast_to(activations[open_, None], targets.shape)
            passed = passes(own, targets) if passes else np.ones(targets.shape, dtype=bool)
            settled = passed.any(axis=1)
            found[open_[settled]] = targets[settled, passed[settled].argmax(axis=1)]
            tried += width
            open_ = open_[~settled & (left[open_] > tried)]
        return found

    def correlates(self, activations: Integers, targets: Integers) -> Mask:
        return self.values.holds(self.rule.target, activations, targets)

    def _fits(self, activations: Integers, targets: Integers) -> Mask:
        timely = self.values.in_time(self.rule.time, activations, targets)
        return timely & self.correlates(activations, targets)

    def _stretches(self) -> tuple[Integers, Integers]:
        """Half-open. One that reaches beyond the events of its case sticks out by one."""
        own, before, beyond = self.activations, self.starts - 1, self.ends + 1
        match self.link.reach:
            case Reach.ANYWHERE:
                return before, beyond
            case Reach.LATER:
                return own, beyond
            case Reach.EARLIER:
                return before, own + 1
            case Reach.NEXT:
                return own + 1, own + 2
            case Reach.PREVIOUS:
                return own - 1, own
            case Reach.BEFORE_REPEAT:
                repeats = np.append(own, len(self.values.log.events))[1:]
                return own + 1, np.minimum(repeats + 1, beyond)
            case Reach.SINCE_LAST:
                lasts = np.append(NO_EVENT, own)[:-1]
                return np.where(lasts < self.starts, before, lasts + 1), own + 1


def _by_automaton(values: Values, rule: Rule, begun: Mask) -> Offences:
    """An event that fails the conditions reads as some other activity."""
    traces, automaton = values.log.traces, rule.automaton
    symbols = np.full(len(traces.values), OTHER, dtype=np.int32)
    for name in rule.activities:
        events = values.events_of(name)
        symbols[events[counts(values, rule, events)]] = rule.symbol(name)
    words, table = Traces(symbols, traces.offsets), automaton.transitions.T
    (states,), (survived,) = walk(words, table, np.zeros(1, np.int32), automaton.doomed_state)
    cases = np.flatnonzero(~automaton.accepting[states])
    states, positions, starts = states[cases], survived[cases] + 1, traces.offsets[cases]
    ahead = ~automaton.doomed[states] & values.time_left(rule.time, starts)
    pending = ahead & rule.has_deadline
    ahead |= automaton.accepting[automaton.transitions[states, OTHER]]
    behind = begun[cases]
    if behind.any() and not rule.has_deadline:  # an earlier start would also move the deadline
        every_state = np.arange(len(automaton))  # whatever happened before led to one of them
        endings = walk(words.take(cases[behind]), table, every_state, automaton.doomed_state)[0]
        behind[behind] = automaton.accepting[endings].any(axis=0)
    shown = np.where(positions > traces.lengths[cases], NO_EVENT, starts + positions - 1)
    nothing = np.full(len(cases), NO_EVENT)
    return Offences(cases, positions, np.zeros_like(cases), shown, nothing, ahead, behind, pending)
