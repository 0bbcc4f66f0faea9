"""Rules and their conditions in plain English."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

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
from nsad.declare.templates import TEMPLATES, Link, Reach
from nsad.log.read.column_names import SURE, plain

if TYPE_CHECKING:
    from nsad.declare.rule import Rule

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
_INCLUDING_ITSELF = (Reach.ANYWHERE, Reach.LATER, Reach.EARLIER, Reach.SINCE_LAST)
_OF_THE_CASE = re.compile(r"^(case:|\(case\)[ _]?)(?=.)")  # as XES and Disco mark it

Subjects = tuple[str, str]  # what to call the activation and the target, if anything
UNNAMED = ("the one", "the other")  # where the activities do not tell the two apart


def sentence_of(rule: "Rule") -> str:
    if said := _of_one_event(rule):
        return said
    wording, times = TEMPLATES[rule.template].wording, how_often(rule.count)
    core = (wording.replace(" sooner or later", "") if rule.time else wording).format(
        a=f"'{rule.activities[0]}'",
        b=f"'{rule.activities[-1]}'",
        times=times,
        times_or_more=f" {times} or more" if rule.count > 1 else "",
    )
    core, more = core.removesuffix("."), provisos(rule)
    if core.endswith("follows") and rule.time:
        more = more.removeprefix(",")
    sentence = f"{core}{more}."
    if rule.links and rule.activation:
        sentence += f" This applies only where {describe(rule.activation, _subjects(rule))}."
    if rule.reflexive and any(link.reach in _INCLUDING_ITSELF for link in rule.links):
        sentence += " One event counts as both."
    return sentence


def only_when(subject: str, condition: Condition) -> str:
    return f"{subject} happens only when {describe(condition, ('', ''))}."


def _of_one_event(rule: "Rule") -> str:
    """An event precedes itself, so such a Precedence asks for nothing but its condition."""
    bare = rule.template == "Precedence" and rule.reflexive and not (rule.activation or rule.time)
    if not (bare and rule.target) or len({field.event for field in rule.target.fields}) > 1:
        return ""
    name, fields = f"'{rule.activities[0]}'", rule.target.fields
    # A repeat can lean on the first event, unless the value is its own or the whole case's.
    each = all(field.event == ACTIVATION or _OF_THE_CASE.match(field.column) for field in fields)
    return only_when(name if each else f"The first {name} of a case", rule.target)


def provisos(rule: "Rule") -> str:
    """What narrows the events that count, in words that follow the template's own."""
    wanted = bool(rule.links) and rule.links[0].wanted
    condition, said = rule.target if rule.links else rule.activation, ""
    if rule.time:
        limit = describe_limit(rule.time, "" if rule.links else "its first step")
        if rule.links and rule.time.least and not wanted:
            limit = f"with {_length(rule.time)} between them"
        said += f", {limit}" if wanted else f" {limit}"
    if condition:
        clause = describe(condition, _subjects(rule))
        if wanted:
            said += f", and only when {clause}"
        elif isinstance(condition, Junction):
            said += f" where {clause}"
        else:
            said += re.sub(r"^ where (it is|they are) done by", " done by", f" where {clause}")
    return said


def subjects_of(rule: "Rule", link: Link) -> Subjects:
    return f"'{rule.activities[link.trigger]}'", f"'{rule.activities[link.target]}'"


def _subjects(rule: "Rule") -> Subjects:
    if not rule.links:
        return "it", "it"
    return UNNAMED if len(rule.links) > 1 or rule.reflexive else subjects_of(rule, rule.links[0])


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
    return f"{_length(limit)} after {since}" if since else f"{_length(limit)} apart"


def _length(limit: TimeLimit) -> str:
    if limit.has_deadline:
        return f"{number(limit.least)} to {span(limit.most, limit.unit)}"
    return f"at least {span(limit.least, limit.unit)}"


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
    """In full, so that no two numbers read the same."""
    return f"{float(value) + 0.0:,}".removesuffix(".0")


def either(words: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
