"""A template applied to activities."""

import json
import unicodedata
from dataclasses import dataclass
from functools import cache

from nsad.declare.automaton import Automaton, automaton_of
from nsad.declare.formula import OTHER, Formula
from nsad.declare.templates import TEMPLATES, on_itself
from nsad.errors import NsadError

MAX_COUNT = 20


@dataclass(frozen=True, order=True)
class Rule:
    template: str
    activities: tuple[str, ...]
    count: int = 1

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

    def __str__(self) -> str:
        count = self.count if self.count > 1 else ""
        return f"{self.template}{count}[{', '.join(map(spell, self.activities))}]"

    @property
    def sentence(self) -> str:
        times = {1: "once", 2: "twice"}.get(self.count, f"{self.count} times")
        return TEMPLATES[self.template].wording.format(
            a=f"'{self.activities[0]}'",
            b=f"'{self.activities[-1]}'",
            times=times,
            times_or_more=f" {times} or more" if self.count > 1 else "",
        )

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


def tidy(activity: str) -> str:
    """A name as typed, in the form that names have in a log."""
    return unicodedata.normalize("NFC", activity).replace("\xa0", " ").strip()


@cache
def _formula(template: str, count: int, reflexive: bool) -> Formula:
    formula = TEMPLATES[template].formula(count)
    return on_itself(formula) if reflexive else formula


@cache
def _automaton(template: str, count: int, reflexive: bool) -> Automaton:
    return automaton_of(_formula(template, count, reflexive))
