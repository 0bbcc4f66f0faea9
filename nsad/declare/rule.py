"""A template applied to activities."""

import json
from dataclasses import dataclass
from functools import cache, total_ordering

from nsad.declare.automaton import Automaton, automaton_of
from nsad.declare.conditions import TARGET, Condition, TimeLimit, tidy
from nsad.declare.formula import OTHER, Formula
from nsad.declare.templates import TEMPLATES, Link, on_itself
from nsad.declare.wording import sentence_of
from nsad.errors import NsadError

MAX_COUNT = 20


@total_ordering
@dataclass(frozen=True)
class Rule:
    template: str
    activities: tuple[str, ...]
    count: int = 1
    activation: Condition | None = None  # which events activate it
    target: Condition | None = None  # which events count as an activation's target
    time: TimeLimit | None = None  # between the two; without links, since the case's first event

    def __post_init__(self) -> None:
        template = TEMPLATES.get(self.template)
        if template is None:
            raise NsadError(f"'{self.template}' is not a Declare template.")
        if len(self.activities) != template.arity or not all(self.activities):
            wanted = "one activity" if template.arity == 1 else "two activities"
            raise NsadError(f"{self.template} takes {wanted}.")
        if self.count != 1 and not template.counted:
            raise NsadError(f"{self.template} takes no count.")
        if not 1 <= self.count <= MAX_COUNT:
            raise NsadError(f"The count of {self.template} must be from 1 to {MAX_COUNT}.")
        if self.target and not template.links:
            raise NsadError(
                f"{self.template} has no target event, so it cannot take '{self.target}' as a "
                "correlation condition. Give an activation condition, on A."
            )
        if self.activation and any(field.event == TARGET for field in self.activation.fields):
            raise NsadError(
                f"The activation condition '{self.activation}' speaks of the target event. "
                "That belongs in the correlation condition, after the second |."
            )

    def __str__(self) -> str:
        count = self.count if self.count > 1 else ""
        head = f"{self.template}{count}[{', '.join(map(spell, self.activities))}]"
        if not self.conditioned:
            return head
        slots = [self.activation, self.target][: len(self.activities)] + [self.time]
        return head + "".join(f" |{slot or ''}" for slot in slots)

    def __lt__(self, other: "Rule") -> bool:
        mine, theirs = ((r.template, r.activities, r.count, str(r)) for r in (self, other))
        return mine < theirs

    @property
    def conditioned(self) -> bool:
        return bool(self.activation or self.target or self.time)

    @property
    def has_deadline(self) -> bool:
        return self.time is not None and self.time.has_deadline

    @property
    def conditions(self) -> list[Condition]:
        """On values, of the activation and then of the target."""
        return [one for one in (self.activation, self.target) if one]

    @property
    def columns(self) -> list[str]:
        """Those that its conditions name."""
        return list(dict.fromkeys(field.column for one in self.conditions for field in one.fields))

    @property
    def links(self) -> tuple[Link, ...]:
        return TEMPLATES[self.template].links

    @property
    def sentence(self) -> str:
        return sentence_of(self)

    @property
    def reflexive(self) -> bool:
        """Whether it names one activity twice."""
        return len(set(self.activities)) < len(self.activities)

    @property
    def formula(self) -> Formula:
        return _formula(self.template, self.count, self.reflexive)

    @property
    def automaton(self) -> Automaton:
        return _automaton(self.template, self.count, self.reflexive)

    @property
    def triggers(self) -> tuple[str, ...]:
        """The activities that activate the rule. If there are none, every case does."""
        return tuple(self.activities[symbol] for symbol in TEMPLATES[self.template].triggers)

    def symbol(self, activity: str) -> int:
        """What the rule's automaton reads for this activity."""
        return self.activities.index(activity) if activity in self.activities else OTHER


def spell(activity: str) -> str:
    """The name as it stands in a rule: as a JSON string if it could be mistaken for syntax."""
    plain = activity.isprintable() and activity == tidy(activity)
    if plain and not set(activity) & set(',|"['):
        return activity
    return json.dumps(activity, ensure_ascii=False)


@cache
def _formula(template: str, count: int, reflexive: bool) -> Formula:
    formula = TEMPLATES[template].formula(count)
    return on_itself(formula) if reflexive else formula


@cache
def _automaton(template: str, count: int, reflexive: bool) -> Automaton:
    return automaton_of(_formula(template, count, reflexive))
