"""Conditions in plain English."""

import re
from collections.abc import Sequence

import numpy as np

from nsad.declare.conditions import (
    ACTIVATION,
    WAITING,
    WORKING,
    Among,
    Comparison,
    Condition,
    Duration,
    Field,
    Junction,
    TimeLimit,
)
from nsad.log.read.column_names import SURE, plain

UNITS = {"s": "second", "m": "minute", "h": "hour", "d": "day"}
_RELATIONS = {
    "<": "below ",
    "<=": "at most ",
    "=": "",
    "!=": "not ",
    ">": "above ",
    ">=": "at least ",
}
_TIMES = {WAITING: "waiting time", WORKING: "working time"}
_OF_THE_CASE = re.compile(r"^(case:|\(case\)[ _]?)(?=.)")  # as XES and Disco mark it

Subjects = tuple[str, str]  # what to call the activation and the target, if anything


def describe(condition: Condition, subjects: Subjects) -> str:
    match condition:
        case Junction(word, parts):
            said = (
                f"({describe(p, subjects)})" if isinstance(p, Junction) else describe(p, subjects)
                for p in parts
            )
            return f" {word} ".join(said)
        case Among(field, values, wanted):
            verb = "is" if wanted else "is not"
            if is_person(field.column) and all(subjects):
                return f"{subject_of(field, subjects)} {verb} done by {either(values)}"
            quoted = [f"'{value}'" for value in values]
            return f"{noun(field, subjects)} {verb} {either(quoted)}"
        case Comparison(left, sign, _) if condition.pairs_up:
            if is_person(left.column):
                return (
                    f"they are done by {'the same person' if sign == '=' else 'different people'}"
                )
            differs = "is the same" if sign == "=" else "differs"
            return f"their {column_name(left.column)} {differs}"
        case Comparison(left, sign, right):
            if isinstance(right, Field):
                limit = noun(right, subjects)
            elif isinstance(right, Duration):
                limit = span(right.amount, right.unit)
            else:
                limit = span(right, "s") if left.column in _TIMES else number(right)
            return f"{noun(left, subjects)} is {_RELATIONS[sign]}{limit}"
    raise TypeError(condition)


def describe_limit(limit: TimeLimit, since: str = "") -> str:
    """Between two events, or since a named moment."""
    if limit.has_deadline and not limit.least:
        return f"within {span(limit.most, limit.unit)}{since and f' of {since}'}"
    if limit.has_deadline:
        length = f"{number(limit.least)} to {span(limit.most, limit.unit)}"
    else:
        length = f"at least {span(limit.least, limit.unit)}"
    return f"{length} after {since}" if since else f"{length} apart"


def how_often(times: int) -> str:
    return {1: "once", 2: "twice"}.get(times, f"{times:,} times")


def noun(field: Field, subjects: Subjects) -> str:
    name, subject = column_name(field.column), subject_of(field, subjects)
    if not subject:
        return f"the {name}"
    if _OF_THE_CASE.match(field.column):
        return f"the case's {name}"
    return f"its {name}" if subject == "it" else f"the {name} of {subject}"


def subject_of(field: Field, subjects: Subjects) -> str:
    return subjects[field.event != ACTIVATION]


def column_name(column: str) -> str:
    return _TIMES.get(column, _OF_THE_CASE.sub("", column))


def is_person(column: str) -> bool:
    return plain(column) in SURE["resource"]


def span(amount: float, unit: str) -> str:
    return f"{number(amount)} {UNITS[unit]}{'' if amount == 1 else 's'}"


def number(value: float) -> str:
    whole, point, rest = np.format_float_positional(abs(float(value)), trim="-").partition(".")
    return f"{'-' if value < 0 else ''}{int(whole):,}{point}{rest}"


def either(words: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
