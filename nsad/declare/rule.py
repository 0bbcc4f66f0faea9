"""A template applied to activities."""

import json
import unicodedata
from dataclasses import dataclass
from functools import cache, total_ordering

from nsad.declare.automaton import Automaton, automaton_of
from nsad.declare.conditions import TARGET, Condition, TimeLimit
from nsad.declare.formula import OTHER, Formula
from nsad.declare.templates import TEMPLATES, Link, Reach, on_itself
from nsad.declare.wording import Subjects, describe, describe_limit, how_often
from nsad.errors import NsadError

MAX_COUNT = 20
_INCLUDING_ITSELF = (Reach.ANYWHERE, Reach.LATER, Reach.EARLIER, Reach.SINCE_LAST)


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
    def columns(self) -> list[str]:
        """Those that its conditions name."""
        conditions = filter(None, (self.activation, self.target))
        return list(dict.fromkeys(field.column for one in conditions for field in one.fields))

    @property
    def links(self) -> tuple[Link, ...]:
        return TEMPLATES[self.template].links

    @property
    def sentence(self) -> str:
        times = how_often(self.count)
        wording = TEMPLATES[self.template].wording
        core = (wording.replace(" sooner or later", "") if self.time else wording).format(
            a=f"'{self.activities[0]}'",
            b=f"'{self.activities[-1]}'",
            times=times,
            times_or_more=f" {times} or more" if self.count > 1 else "",
        )
        sentence = core.removesuffix(".") + self.provisos + "."
        if self.links and self.activation:
            sentence += f" This applies only where {describe(self.activation, self._subjects)}."
        if self.reflexive and any(link.reach in _INCLUDING_ITSELF for link in self.links):
            sentence += " One event counts as both."
        return sentence

    @property
    def provisos(self) -> str:
        """What narrows the events that count, in words that follow the template's own."""
        wanted = bool(self.links) and self.links[0].wanted
        condition, said = self.target if self.links else self.activation, ""
        if self.time:
            limit = describe_limit(self.time, "" if self.links else "its first step")
            said += f", {limit}" if wanted else f" {limit}"
        if condition:
            said += ", and only when " if wanted else " where "
            said += describe(condition, self._subjects)
        return said

    def subjects_of(self, link: Link) -> Subjects:
        return f"'{self.activities[link.trigger]}'", f"'{self.activities[link.target]}'"

    @property
    def _subjects(self) -> Subjects:
        if not self.links:
            return "it", "it"
        if len(self.links) > 1 or self.reflexive:
            return "the one", "the other"
        return self.subjects_of(self.links[0])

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
