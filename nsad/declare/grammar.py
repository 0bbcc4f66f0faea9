"""Reads conditions and time windows as RuM and Declare4Py write them."""

import json
import re
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from nsad.declare.conditions import (
    ACTIVATION,
    TARGET,
    Among,
    Comparison,
    Condition,
    Duration,
    Field,
    Junction,
    TimeLimit,
    different,
    same,
    tidy,
)
from nsad.errors import NsadError

MAX_DEPTH = 20
QUOTED = r'"(?:[^"\\]|\\.)*+"'

_WORD = r'[^\s()\[\]{}",<>=!|]+'
_ENDS = r'(?![^\s("\[{])'
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


def _words_until(keywords: str) -> str:
    word = rf"(?!(?i:{keywords}){_ENDS}|[ATB]\.){_WORD}"
    return rf"{word}(?:[ \xa0]+{word})*"


_GRAMMAR = rf"""
?condition: all_of (_OR all_of)*
?all_of: part (_AND part)*
?part: "(" condition ")"
     | _NOT part                       -> opposite
     | _SAME name                      -> same
     | _DIFFERENT name                 -> different
     | field OPERATOR operand          -> comparison
     | field _IS operand               -> equal
     | field _IS _NOT operand          -> unequal
     | field _IN values                -> among
     | field _NOT _IN values           -> not_among
?operand: field | value
field: EVENT name
name: NAME | QUOTED
value: VALUE | QUOTED
values: "(" value ("," value)* ")" | "[" value ("," value)* "]" | "{{" value ("," value)* "}}"

window: AMOUNT "," AMOUNT "," UNIT

EVENT.2: /[ATB]\./
OPERATOR: /<=|>=|==|!=|<|>|=/
QUOTED: /{QUOTED}/
NAME: /{_words_until("and|or|not|is|in|same|different")}/
VALUE: /{_words_until("and|or|same|different")}/
AMOUNT: /{_NUMBER}|inf/
UNIT: /[a-z]+/i
_OR.2: /or{_ENDS}/i
_AND.2: /and{_ENDS}/i
_NOT.2: /not{_ENDS}/i
_IS.2: /is{_ENDS}/i
_IN.2: /in{_ENDS}/i
_SAME.2: /same{_ENDS}/i
_DIFFERENT.2: /different{_ENDS}/i
%ignore /\s+/
"""


def parse_condition(text: str) -> Condition:
    return _parse(text, "condition", "A.amount > 500 and A.region in (North, East)")


def parse_time_limit(text: str) -> TimeLimit:
    return _parse(text, "window", "0,90,d")


def unquote(text: str) -> str:
    try:
        return json.loads(text, strict=False).encode().decode()  # refuses half a surrogate pair
    except ValueError:
        raise NsadError(f"In the quoted name {text[:80]}, write each backslash twice.") from None


def _parse(text: str, start: str, example: str) -> Any:
    try:
        return _parser().parse(text, start=start)
    except UnexpectedInput as error:
        ended = getattr(error, "token", None) == ""
        place = "it ends too soon" if ended else f"look at '{text[error.pos_in_stream :][:30]}'"
        raise NsadError(
            f"'{text[:80]}' does not read as a {start}: {place}. A {start} looks like {example}."
        ) from None


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", start=["condition", "window"], transformer=_Builder())


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    same, different = staticmethod(same), staticmethod(different)

    def condition(self, *parts: Condition) -> Condition:
        return _shallow(Junction("or", parts))

    def all_of(self, *parts: Condition) -> Condition:
        return _shallow(Junction("and", parts))

    def opposite(self, part: Condition) -> Condition:
        return ~part

    def comparison(self, left: Field, sign: Token, right: Field | str) -> Condition:
        operator = str(sign).replace("==", "=")
        if isinstance(right, Field):
            return Comparison(left, operator, right)
        if limit := re.fullmatch(rf"({_NUMBER})(?: *([smhd]))?", right):
            amount = float(limit[1])
            return Comparison(left, operator, Duration(amount, limit[2]) if limit[2] else amount)
        if operator in ("=", "!="):
            return Among(left, (right,), wanted=operator == "=")
        raise NsadError(f"{left} {operator} takes a number, and '{right[:80]}' is none.")

    def equal(self, left: Field, right: Field | str) -> Condition:
        return Comparison(left, "=", right) if isinstance(right, Field) else left.is_(right)

    def unequal(self, left: Field, right: Field | str) -> Condition:
        return ~self.equal(left, right)

    def among(self, field: Field, values: tuple[str, ...]) -> Condition:
        return field.is_(*values)

    def not_among(self, field: Field, values: tuple[str, ...]) -> Condition:
        return field.is_not(*values)

    def field(self, event: Token, column: str) -> Field:
        return Field(ACTIVATION if event == "A." else TARGET, column)

    def value(self, token: Token) -> str:
        if token.type == "QUOTED":
            return unquote(token)
        return re.sub(r"^['‘“„](.*)['’”“]$", r"\1", tidy(token))  # as a word processor quotes

    name = value

    def values(self, *values: str) -> tuple[str, ...]:
        return values

    def window(self, least: Token, most: Token, unit: Token) -> TimeLimit:
        return TimeLimit(float(least), float(most), unit.lower())


def _shallow(condition: Condition) -> Condition:
    level = [condition]
    for _ in range(MAX_DEPTH):
        level = [part for one in level if isinstance(one, Junction) for part in one.parts]
    if level:
        raise NsadError(f"A condition nests its brackets at most {MAX_DEPTH} deep.")
    return condition
