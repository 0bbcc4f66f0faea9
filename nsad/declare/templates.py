"""The Declare templates. Everything that nsad knows about one derives from its entry here."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from nsad.declare.formula import A, Always, B, Eventually, Formula, Is, Last, Next, WeakUntil


class Reach(Enum):
    """Where an activation looks for its target."""

    ANYWHERE = auto()
    LATER = auto()
    EARLIER = auto()
    NEXT = auto()
    PREVIOUS = auto()
    BEFORE_REPEAT = auto()  # later, but no later than the next activation
    SINCE_LAST = auto()  # earlier, but after the activation before


# Those that look along one side of the activation, beyond its neighbour.
FORWARD, BACKWARD = (Reach.LATER, Reach.BEFORE_REPEAT), (Reach.EARLIER, Reach.SINCE_LAST)


@dataclass(frozen=True)
class Link:
    """What each activation asks of the rule's other activity. Conditions speak of such pairs."""

    trigger: int
    reach: Reach
    wanted: bool = True

    @property
    def target(self) -> int:
        return B if self.trigger == A else A

    def __invert__(self) -> "Link":
        return Link(self.trigger, self.reach, not self.wanted)


@dataclass(frozen=True)
class Template:
    meaning: Formula | Callable[[int], Formula]  # the latter if the template takes a count
    links: tuple[Link, ...]  # the same meaning, event by event; with none, every case activates it
    wording: str
    mined: bool = True

    @property
    def triggers(self) -> tuple[int, ...]:
        return tuple(link.trigger for link in self.links)

    @property
    def arity(self) -> int:
        return 2 if "{b}" in self.wording else 1

    @property
    def counted(self) -> bool:
        return callable(self.meaning)

    def formula(self, count: int) -> Formula:
        return self.meaning(count) if callable(self.meaning) else self.meaning


a, b = Is(A), Is(B)
some_a, some_b = Eventually(a), Eventually(b)
strictly_later = Next(some_b)


def on_itself(formula: Formula) -> Formula:
    """For a rule that names one activity twice. As in the textbooks, "eventually" includes now."""
    return formula.replacing({strictly_later: some_a, b: a})


def at_least(count: int) -> Formula:
    return some_a if count == 1 else Eventually(a & Next(at_least(count - 1)))


response = Always(a.implies(strictly_later))
alternate_response = Always(a.implies(Next(some_b & WeakUntil(~a, b))))
chain_response = Always(a.implies(Next(b)))
precedence = WeakUntil(~b, a)
alternate_precedence = precedence & Always(b.implies(~Next(~precedence)))
chain_precedence = ~b & Always(Next(b).implies(a))
never_later = Always(a.implies(~strictly_later))
never_next = Always(a.implies(~Next(b)))
never_both = ~(some_a & some_b)

b_anywhere, a_anywhere = Link(A, Reach.ANYWHERE), Link(B, Reach.ANYWHERE)
b_later, a_earlier = Link(A, Reach.LATER), Link(B, Reach.EARLIER)
b_in_turn, a_in_turn = Link(A, Reach.BEFORE_REPEAT), Link(B, Reach.SINCE_LAST)
b_next, a_previous = Link(A, Reach.NEXT), Link(B, Reach.PREVIOUS)

TEMPLATES = {
    "Existence": Template(at_least, (), "Every case has {a} at least {times}."),
    "Absence": Template(lambda count: ~at_least(count), (), "No case has {a}{times_or_more}."),
    "Exactly": Template(
        lambda count: at_least(count) & ~at_least(count + 1),
        (),
        "Every case has {a} exactly {times}.",
    ),
    "Init": Template(a, (), "Every case starts with {a}."),
    "End": Template(Always(Last().implies(a)), (), "Every case ends with {a}."),
    # These two hold for nearly every activity, so mining them would tell nothing.
    "Not Init": Template(~a, (), "No case starts with {a}.", mined=False),
    "Not End": Template(Always(Last().implies(~a)), (), "No case ends with {a}.", mined=False),
    "Choice": Template(some_a | some_b, (), "Every case has {a} or {b}, or both."),
    "Exclusive Choice": Template(
        (some_a | some_b) & never_both, (), "Every case has either {a} or {b}, but not both."
    ),
    "Responded Existence": Template(
        some_a.implies(some_b), (b_anywhere,), "A case with {a} also has {b}, before or after it."
    ),
    "Co-Existence": Template(
        some_a.implies(some_b) & some_b.implies(some_a),
        (b_anywhere, a_anywhere),
        "A case has both {a} and {b}, or neither.",
    ),
    "Response": Template(response, (b_later,), "After {a}, {b} follows sooner or later."),
    "Alternate Response": Template(
        alternate_response, (b_in_turn,), "After {a}, {b} follows before {a} happens again."
    ),
    "Chain Response": Template(chain_response, (b_next,), "After {a}, the very next step is {b}."),
    "Precedence": Template(precedence, (a_earlier,), "{b} happens only after {a}."),
    "Alternate Precedence": Template(
        alternate_precedence,
        (a_in_turn,),
        "{b} happens only after {a}, and only once for each {a}.",
    ),
    "Chain Precedence": Template(
        chain_precedence, (a_previous,), "{b} happens only directly after {a}."
    ),
    "Succession": Template(
        response & precedence,
        (b_later, a_earlier),
        "After {a}, {b} follows sooner or later, and {b} happens only after {a}.",
    ),
    "Alternate Succession": Template(
        alternate_response & alternate_precedence,
        (b_in_turn, a_in_turn),
        "Each {a} is followed by exactly one {b} of its own, and {b} happens at no other time.",
    ),
    "Chain Succession": Template(
        chain_response & chain_precedence,
        (b_next, a_previous),
        "{a} and {b} happen only as a pair, the second directly after the first.",
    ),
    "Not Responded Existence": Template(
        never_both, (~b_anywhere,), "A case with {a} never has {b}."
    ),
    "Not Co-Existence": Template(
        never_both, (~b_anywhere, ~a_anywhere), "No case has both {a} and {b}."
    ),
    "Not Response": Template(never_later, (~b_later,), "After {a}, {b} never follows."),
    "Not Precedence": Template(never_later, (~a_earlier,), "Before {b}, there is never {a}."),
    "Not Succession": Template(
        never_later, (~b_later, ~a_earlier), "No case has {a} and later {b}."
    ),
    "Not Chain Response": Template(
        never_next, (~b_next,), "After {a}, the next step is never {b}."
    ),
    "Not Chain Precedence": Template(
        never_next, (~a_previous,), "{b} never happens directly after {a}."
    ),
    "Not Chain Succession": Template(
        never_next, (~b_next, ~a_previous), "No case goes straight from {a} to {b}."
    ),
}
