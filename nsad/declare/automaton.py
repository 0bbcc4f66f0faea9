"""The smallest automaton that accepts the traces on which a formula holds."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TypeVar

import numpy as np

from nsad.declare import formula as ltl
from nsad.declare.formula import OTHER, SYMBOLS, A, B, Formula
from nsad.log.eventlog import Integers, Mask, Traces

State = TypeVar("State", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Automaton:
    """Deterministic and complete. It starts in state 0."""

    transitions: Integers  # [state, symbol]
    accepting: Mask  # [state]

    def __len__(self) -> int:
        return len(self.accepting)

    @cached_property
    def doomed(self) -> Mask:
        """The states that nothing can save. A minimal automaton has at most one."""
        stuck = (self.transitions == np.arange(len(self))[:, None]).all(axis=1)
        return stuck & ~self.accepting

    @cached_property
    def doomed_state(self) -> int:
        """-1 if there is none."""
        return int(self.doomed.argmax()) if self.doomed.any() else -1

    def after(self, symbols: Iterable[int], state: int = 0) -> int:
        for symbol in symbols:
            state = self.transitions[state, symbol]
        return state

    def accepts(self, symbols: Iterable[int]) -> bool:
        return bool(self.accepting[self.after(symbols)])

    def swapped(self) -> "Automaton":
        """The same with the two activities exchanged."""
        return Automaton(self.transitions[:, [B, A, OTHER]], self.accepting)

    def implies(self, other: "Automaton") -> bool:
        """Whether the other accepts every trace that this one does."""
        accepting = product([self, other])[1]
        return bool((accepting[:, 0] <= accepting[:, 1]).all())


@cache
def automaton_of(formula: Formula) -> Automaton:
    """Brzozowski's construction: the reverse of a deterministic automaton determinises minimally.

    Read from right to left, a formula is deterministic already, since what holds at an event
    depends only on that event and on what holds at the next.
    """
    parts = _parts(formula)

    def prepend(later: _Suffix, symbol: int | None) -> _Suffix:
        now: set[Formula] = set()
        for part in parts:
            if _holds(part, symbol, now, later):
                now.add(part)
        return _Suffix(frozenset(now), empty=symbol is None)

    suffixes, prepended = _explore(prepend(_Suffix(frozenset(), empty=True), None), prepend)

    # A state is the set of suffixes that would make the trace so far satisfy the formula.
    def advance(wanted: frozenset[int], symbol: int) -> frozenset[int]:
        return frozenset(i for i, longer in enumerate(prepended[:, symbol]) if longer in wanted)

    start = frozenset(i for i, suffix in enumerate(suffixes) if formula in suffix.holding)
    states, transitions = _explore(start, advance)
    return Automaton(transitions, np.array([0 in state for state in states]))


def product(automata: Sequence[Automaton]) -> tuple[Integers, Mask]:
    """Many automata run as one: its transitions, and by [state, automaton] which accept."""

    def advance(states: tuple[int, ...], symbol: int) -> tuple[int, ...]:
        return tuple(a.after([symbol], s) for a, s in zip(automata, states, strict=True))

    states, transitions = _explore((0,) * len(automata), advance)
    columns = zip(automata, np.array(states).T, strict=True)
    return transitions, np.stack([a.accepting[column] for a, column in columns], axis=1)


def run(table: Integers, states: Integers, steps: Iterable[Integers]) -> Iterator[Integers]:
    """Moves `states` in place by a table of [symbol, state], and yields those that moved.

    Each step holds the next symbols of the walks that are still going, which come first.
    """
    flat = np.ascontiguousarray(table, dtype=states.dtype).ravel()
    for symbols in steps:
        current = states[: len(symbols)]
        yield flat.take(current + symbols * table.shape[1], out=current, mode="clip")


def walk(
    words: Traces, table: Integers, starts: Integers, doomed: int
) -> tuple[Integers, Integers]:
    """By [start, word]: the final state, and how many symbols are read before it is doomed."""
    order, still_going = longest_first(words.lengths)
    firsts = words.offsets[order]
    states = np.tile(starts.astype(np.int32), (len(words), 1))
    survived = np.zeros_like(states)
    steps = (words.values[firsts[:count] + step, None] for step, count in enumerate(still_going))
    for current in run(table, states, steps):
        survived[: len(current)] += current != doomed
    restore = np.argsort(order)
    return states[restore].T, survived[restore].T


def longest_first(lengths: Integers) -> tuple[Integers, Integers]:
    """An order in which the walks still going are a prefix, and its size at each step."""
    return np.argsort(-lengths, kind="stable"), len(lengths) - np.cumsum(np.bincount(lengths))[:-1]


@dataclass(frozen=True)
class _Suffix:
    """All that a formula can know about the rest of a trace."""

    holding: frozenset[Formula]
    empty: bool


def _parts(formula: Formula) -> list[Formula]:
    """Every subformula, each after its own parts."""
    children = formula.children.values()
    return list(dict.fromkeys([*(part for child in children for part in _parts(child)), formula]))


def _holds(formula: Formula, symbol: int | None, now: set[Formula], later: _Suffix) -> bool:
    """Whether the formula holds at an event, or past the last one if `symbol` is None."""
    past_end = symbol is None
    match formula:
        case ltl.Is(wanted):
            return symbol == wanted
        case ltl.Last():
            return later.empty
        case ltl.Not(inner):
            return inner not in now
        case ltl.And(left, right):
            return left in now and right in now
        case ltl.Or(left, right):
            return left in now or right in now
        case ltl.Next(inner):
            return not later.empty and inner in later.holding
        case ltl.Eventually(inner):
            return not past_end and (inner in now or formula in later.holding)
        case ltl.Always(inner):
            return past_end or (inner in now and formula in later.holding)
        case ltl.WeakUntil(left, right):
            return past_end or right in now or (left in now and formula in later.holding)
    raise TypeError(formula)


def _explore(start: State, step: Callable[[State, int], State]) -> tuple[list[State], Integers]:
    """The states that can be reached, the start first, and the transitions between them."""
    states, numbers, transitions = [start], {start: 0}, []
    for state in states:
        for symbol in SYMBOLS:
            target = step(state, symbol)
            if target not in numbers:
                numbers[target] = len(states)
                states.append(target)
            transitions.append(numbers[target])
    return states, np.reshape(transitions, (-1, len(SYMBOLS)))
