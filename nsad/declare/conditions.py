"""The conditions of MP-Declare, as data. `str` writes them as `grammar.py` reads them.

activation("resource").is_not("112")
target("paid").at_most(activation("claimed"))
"""

import json
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from nsad.errors import NsadError

ACTIVATION, TARGET = "A", "T"
# Two columns that are worked out from the times: before work on an event began, and from then on.
WAITING, WORKING = "time:waiting", "time:working"
SECONDS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400}
KEYWORDS = ("and", "or", "not", "is", "in", "same", "different")

_OPPOSITES = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">": "<=", ">=": "<"}


class Condition:
    """A test of a missing value is false, and so is its opposite."""

    def __invert__(self) -> "Condition":
        raise NotImplementedError

    def tests(self) -> Iterator["Among | Comparison"]:
        """Its smallest parts, from left to right."""
        raise NotImplementedError

    @property
    def fields(self) -> list["Field"]:
        sides = (side for test in self.tests() for side in vars(test).values())
        return list(dict.fromkeys(side for side in sides if isinstance(side, Field)))


@dataclass(frozen=True)
class Duration:
    amount: float
    unit: str

    def __post_init__(self) -> None:
        _check_unit(self.unit)

    def __str__(self) -> str:
        return f"{_number(self.amount)} {self.unit}"


@dataclass(frozen=True)
class Field:
    """A column's value at the activating event, or at the target."""

    event: str
    column: str

    def __str__(self) -> str:
        return f"{self.event}.{_spell(self.column)}"

    def is_(self, *values: object) -> Condition:
        """Has one of these values."""
        return Among(self, tuple(map(str, values)))

    def is_not(self, *values: object) -> Condition:
        return ~self.is_(*values)

    def above(self, limit: "Limit") -> Condition:
        return Comparison(self, ">", limit)

    def below(self, limit: "Limit") -> Condition:
        return Comparison(self, "<", limit)

    def at_most(self, limit: "Limit") -> Condition:
        return Comparison(self, "<=", limit)


Limit = float | Duration | Field


@dataclass(frozen=True)
class Among(Condition):
    field: Field
    values: tuple[str, ...]
    wanted: bool = True

    def __post_init__(self) -> None:
        if not self.values:
            raise NsadError(f"Name at least one value for '{self.field.column}'.")
        object.__setattr__(self, "values", tuple(sorted(set(self.values))))

    def __str__(self) -> str:
        values = ", ".join(map(_spell, self.values))
        if len(self.values) == 1:
            return f"{self.field} {'is' if self.wanted else 'is not'} {values}"
        return f"{self.field} {'in' if self.wanted else 'not in'} ({values})"

    def __invert__(self) -> Condition:
        return replace(self, wanted=not self.wanted)

    def tests(self) -> Iterator["Among"]:
        yield self


@dataclass(frozen=True)
class Comparison(Condition):
    left: Field
    operator: str
    right: Limit

    def __post_init__(self) -> None:
        amount = self.right.amount if isinstance(self.right, Duration) else self.right
        if not isinstance(amount, Field) and not math.isfinite(amount):
            raise NsadError(f"The limit for '{self.left.column}' must be a finite number.")
        if isinstance(self.right, Duration) and self.left.column not in (WAITING, WORKING):
            raise NsadError(f"Only {WAITING} and {WORKING} are compared with a length of time.")

    def __str__(self) -> str:
        if self.pairs_up:
            return f"{'same' if self.operator == '=' else 'different'} {_spell(self.left.column)}"
        right = self.right if isinstance(self.right, Field | Duration) else _number(self.right)
        return f"{self.left} {self.operator} {right}"

    def __invert__(self) -> Condition:
        return replace(self, operator=_OPPOSITES[self.operator])

    def tests(self) -> Iterator["Comparison"]:
        yield self

    @property
    def ranks(self) -> bool:
        """Whether it asks which side is larger, and not merely whether they are equal."""
        return self.operator not in ("=", "!=")

    @property
    def pairs_up(self) -> bool:
        """Whether it is `same` or `different`."""
        column = self.left.column
        return not self.ranks and (self.left, self.right) == (activation(column), target(column))


@dataclass(frozen=True)
class Junction(Condition):
    word: str  # "and" or "or"
    parts: tuple[Condition, ...]

    def __post_init__(self) -> None:
        flat = (
            inner
            for part in self.parts
            for inner in (
                part.parts if isinstance(part, Junction) and part.word == self.word else (part,)
            )
        )
        object.__setattr__(self, "parts", tuple(flat))

    def __str__(self) -> str:
        parts = (f"({part})" if isinstance(part, Junction) else str(part) for part in self.parts)
        return f" {self.word} ".join(parts)

    def __invert__(self) -> Condition:
        return Junction("or" if self.word == "and" else "and", tuple(~part for part in self.parts))

    def tests(self) -> Iterator[Among | Comparison]:
        for part in self.parts:
            yield from part.tests()


@dataclass(frozen=True)
class TimeLimit:
    """How far apart the two events may be, both ends included. `most` may be infinite."""

    least: float
    most: float
    unit: str

    def __post_init__(self) -> None:
        _check_unit(self.unit)
        if not 0 <= self.least <= self.most or math.isinf(self.least):
            raise NsadError(f"In the time window {self}, give the shorter time first, from 0 up.")

    def __str__(self) -> str:
        return f"{_number(self.least)},{_number(self.most)},{self.unit}"

    @property
    def has_deadline(self) -> bool:
        return math.isfinite(self.most)


def activation(column: str) -> Field:
    return Field(ACTIVATION, column)


def target(column: str) -> Field:
    return Field(TARGET, column)


def same(column: str) -> Condition:
    return Comparison(activation(column), "=", target(column))


def different(column: str) -> Condition:
    return ~same(column)


def within(most: float, unit: str) -> TimeLimit:
    return TimeLimit(0, most, unit)


def tidy(name: str) -> str:
    """A name as typed, in the form that names have in a log."""
    return unicodedata.normalize("NFC", name).replace("\xa0", " ").strip()


def _check_unit(unit: str) -> None:
    if unit not in SECONDS:
        raise NsadError(f"'{unit[:80]}' is not a unit of time. The units are s, m, h and d.")


def _number(number: float) -> str:
    return np.format_float_positional(float(number) + 0.0, trim="-")


def _spell(text: str) -> str:
    """As a JSON string if it could be mistaken for syntax."""
    plain = re.fullmatch(r"[\w:./@+-]+( [\w:./@+-]+)*", text) and not any(
        word.lower() in KEYWORDS or re.match(r"[ATB]\.", word) for word in text.split()
    )
    return text if plain and text == tidy(text) else json.dumps(text, ensure_ascii=False)
