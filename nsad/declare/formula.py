"""Linear temporal logic on finite traces (LTLf), as data.

A formula has no meaning of its own: `automaton.py` reads it crisply, `neural/logic.py` fuzzily.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

# A rule tells apart only its first activity, its second, and all others.
A, B, OTHER = SYMBOLS = (0, 1, 2)


@dataclass(frozen=True)
class Formula:
    def __invert__(self) -> "Formula":
        return Not(self)

    def __and__(self, other: "Formula") -> "Formula":
        return And(self, other)

    def __or__(self, other: "Formula") -> "Formula":
        return Or(self, other)

    def implies(self, other: "Formula") -> "Formula":
        return ~self | other

    @property
    def children(self) -> dict[str, "Formula"]:
        return {name: part for name, part in vars(self).items() if isinstance(part, Formula)}

    def replacing(self, parts: Mapping["Formula", "Formula"]) -> "Formula":
        if self in parts:
            return parts[self]
        return replace(self, **{name: old.replacing(parts) for name, old in self.children.items()})


@dataclass(frozen=True)
class Is(Formula):
    """This event is the symbol."""

    symbol: int


@dataclass(frozen=True)
class Last(Formula):
    """No event follows this one."""


@dataclass(frozen=True)
class Not(Formula):
    inner: Formula


@dataclass(frozen=True)
class And(Formula):
    left: Formula
    right: Formula


@dataclass(frozen=True)
class Or(Formula):
    left: Formula
    right: Formula


@dataclass(frozen=True)
class Next(Formula):
    """There is a next event, and `inner` holds there."""

    inner: Formula


@dataclass(frozen=True)
class Eventually(Formula):
    """`inner` holds at this event or a later one."""

    inner: Formula


@dataclass(frozen=True)
class Always(Formula):
    """`inner` holds at this event and every later one."""

    inner: Formula


@dataclass(frozen=True)
class WeakUntil(Formula):
    """`left` holds until `right` does, or to the end if `right` never does."""

    left: Formula
    right: Formula
