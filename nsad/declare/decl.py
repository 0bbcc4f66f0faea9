"""The .decl format of Declare4Py and RuM."""

import re
from collections.abc import Collection, Iterable

from rapidfuzz.process import extractOne
from rapidfuzz.utils import default_process

from nsad.declare.conditions import tidy
from nsad.declare.grammar import QUOTED, parse_condition, parse_time_limit, unquote
from nsad.declare.rule import Rule, spell
from nsad.declare.templates import TEMPLATES
from nsad.errors import NsadError
from nsad.log.read.source import Source, name_of, read_text

MAX_LINE = 10_000

_PIECE = rf"(?>(?<![^\[,])\s*+{QUOTED}|.)"  # a quoted name as a whole, or else one character
_RULE = re.compile(
    rf"(?P<template>[^\[\d]++)(?P<count>\d{{0,9}})\s*+\[(?P<names>{_PIECE}*?)\]"
    r"\s*+(?P<conditions>\|.*)?"
)
_COUNT_INSIDE = re.compile(r"(?P<name>.*),\s*+(?P<count>-?\d{1,9})\s*+")
_SECOND_RULE = re.compile(rf"\][\s,;]*+({'|'.join(TEMPLATES)})\d*+\[")
_SLOT = re.compile(rf"\|((?:{QUOTED}|[^|])*+)")


def read_decl(source: Source) -> list[Rule]:
    text = read_text(source)
    try:
        return parse_decl(text)
    except NsadError as error:
        raise NsadError(f"In '{name_of(source)}', {error}") from None


def parse_decl(text: str) -> list[Rule]:
    """The distinct rules, in order. Declarations of activities and attributes constrain nothing."""
    activities: set[str] = set()
    attributes: set[str] = set()
    constraints: dict[int, str] = {}
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text)), start=1):
        keyword, rest = [*line.split(maxsplit=1), "", ""][:2]
        if keyword.lower() == "activity":
            activities.add(rest)
        elif keyword.lower() == "bind":
            attributes.update(map(str.strip, rest.rpartition(": ")[2].split(",")))
        elif line and not line.startswith("#"):
            constraints[number] = line
    rules = []
    for number, line in constraints.items():
        if not attributes.issuperset(map(str.strip, line.partition(": ")[0].split(","))):
            try:
                rules.append(parse_rule(line, activities))
            except NsadError as error:
                raise NsadError(f"line {number}: {error}") from None
    return list(dict.fromkeys(rules))


def parse_rule(text: str, activities: Collection[str] = ()) -> Rule:
    """The inverse of `str(rule)`. Known `activities` tell where names with commas end."""
    match = _RULE.fullmatch(text.strip()) if len(text) <= MAX_LINE else None
    if match is None:
        raise NsadError(f"'{text[:80]}' is not a rule. A rule looks like Response[A, B].")
    template = _template_named(match["template"].strip())
    activation, target, time = _slots(match["conditions"] or "", TEMPLATES[template].arity)
    names = match["names"]
    if _SECOND_RULE.search(re.sub(QUOTED, "", names)):
        raise NsadError(f"'{text[:80]}' seems to be several rules. Put one rule on each line.")
    count = match["count"]
    if TEMPLATES[template].arity == 2:
        parts = _split(names, activities)
    elif (counted := _COUNT_INSIDE.fullmatch(names)) and names.strip() not in activities:
        if count and int(count) != int(counted["count"]):
            raise NsadError(f"'{text[:80]}' has two counts. Keep one.")
        parts, count = [counted["name"]], counted["count"]
    else:
        parts = [names]
    return Rule(
        template,
        tuple(map(_unspell, parts)),
        int(count or 1),
        parse_condition(activation) if activation else None,
        parse_condition(target) if target else None,
        parse_time_limit(time) if time else None,
    )


def format_decl(rules: Iterable[Rule]) -> str:
    rules = list(rules)
    activities = dict.fromkeys(name for rule in rules for name in rule.activities)
    lines = [f"activity {spell(name)}" for name in activities]
    for rule in rules:
        empty_slots = 0 if rule.conditioned else len(rule.activities) + 1
        lines.append(f"{rule}{' |' * empty_slots}")
    return "\n".join(lines or ["# No rules"]) + "\n"


def _letters(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


_TEMPLATE_BY_LETTERS = {_letters(name): name for name in TEMPLATES}


def _template_named(name: str) -> str:
    if template := _TEMPLATE_BY_LETTERS.get(_letters(name)):
        return template
    near = extractOne(name, list(TEMPLATES), processor=default_process, score_cutoff=75)
    hint = f"Did you mean {near[0]}?" if near else f"The templates are {', '.join(TEMPLATES)}."
    raise NsadError(f"'{name[:80]}' is not a Declare template. {hint}")


def _slots(conditions: str, arity: int) -> list[str]:
    """The texts of the activation condition, the correlation condition and the time window."""
    slots = [slot.strip() for slot in _SLOT.findall(conditions)] + [""] * 3
    if arity == 1 and not slots[2]:
        slots.insert(1, "")
    if extra := next(filter(None, slots[3:]), None):
        raise NsadError(f"'{extra[:80]}' stands after the time window, which comes last.")
    return slots[:3]


def _split(names: str, activities: Collection[str]) -> list[str]:
    commas = [piece.start() for piece in re.finditer(_PIECE, names) if piece[0] == ","]
    splits = [[names[:comma].strip(), names[comma + 1 :].strip()] for comma in commas]
    if len(splits) > 1:
        splits = [split for split in splits if all(name in activities for name in split)]
        if len(splits) != 1:
            raise NsadError(
                f"'{names[:80]}' does not read as two activities. "
                'Put a name that holds a comma in double quotes: "Check, then pay".'
            )
    return splits[0] if splits else [names]


def _unspell(name: str) -> str:
    name = name.strip()
    return unquote(name) if re.fullmatch(QUOTED, name) else tidy(name)
