"""The Declare templates. Everything that nsad knows about one derives from its entry here."""

from collections.abc import Callable
from dataclasses import dataclass

from nsad.declare.formula import A, Always, B, Eventually, Formula, Is, Last, Next, WeakUntil


@dataclass(frozen=True)
class Template:
    meaning: Formula | Callable[[int], Formula]  # the latter if the template takes a count
    triggers: tuple[int, ...]  # the activities that activate it; with none, every case does
    wording: str
    mined: bool = True

    @property
    def arity(self) -> int:
        return 2 if "{b}" in self.wording else 1

    @property
    def counted(self) -> bool:
        return callable(self.meaning)

    def formula(self, count: int = 1) -> Formula:
        return self.meaning(count) if callable(self.meaning) else self.meaning


a, b = Is(A), Is(B)
some_a, some_b = Eventually(a), Eventually(b)
later_b = Next(some_b)


def on_itself(formula: Formula) -> Formula:
    """For a rule that names one activity twice. As in the textbooks, "eventually" includes now."""
    return formula.replacing({later_b: some_a, b: a})


def at_least(count: int) -> Formula:
    return some_a if count == 1 else Eventually(a & Next(at_least(count - 1)))


response = Always(a.implies(later_b))
alternate_response = Always(a.implies(Next(some_b & WeakUntil(~a, b))))
chain_response = Always(a.implies(Next(b)))
precedence = WeakUntil(~b, a)
alternate_precedence = precedence & Always(b.implies(~Next(~precedence)))
chain_precedence = ~b & Always(Next(b).implies(a))
never_later = Always(a.implies(~later_b))
never_next = Always(a.implies(~Next(b)))
never_both = ~(some_a & some_b)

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
        some_a.implies(some_b), (A,), "A case with {a} also has {b}, before or after it."
    ),
    "Co-Existence": Template(
        some_a.implies(some_b) & some_b.implies(some_a),
        (A, B),
        "A case has both {a} and {b}, or neither.",
    ),
    "Response": Template(response, (A,), "After {a}, {b} follows sooner or later."),
    "Alternate Response": Template(
        alternate_response, (A,), "After {a}, {b} follows before {a} happens again."
    ),
    "Chain Response": Template(chain_response, (A,), "After {a}, the very next step is {b}."),
    "Precedence": Template(precedence, (B,), "{b} happens only after {a}."),
    "Alternate Precedence": Template(
        alternate_precedence, (B,), "{b} happens only after {a}, and only once for each {a}."
    ),
    "Chain Precedence": Template(chain_precedence, (B,), "{b} happens only directly after {a}."),
    "Succession": Template(
        response & precedence,
        (A, B),
        "After {a}, {b} follows sooner or later, and {b} happens only after {a}.",
    ),
    "Alternate Succession": Template(
        alternate_response & alternate_precedence,
        (A, B),
        "Each {a} is followed by exactly one {b} of its own, and {b} happens at no other time.",
    ),
    "Chain Succession": Template(
        chain_response & chain_precedence,
        (A, B),
        "{a} and {b} happen only as a pair, the second directly after the first.",
    ),
    "Not Responded Existence": Template(never_both, (A,), "A case with {a} never has {b}."),
    "Not Co-Existence": Template(never_both, (A, B), "No case has both {a} and {b}."),
    "Not Response": Template(never_later, (A,), "After {a}, {b} never follows."),
    "Not Precedence": Template(never_later, (B,), "Before {b}, there is never {a}."),
    "Not Succession": Template(never_later, (A, B), "No case has {a} and later {b}."),
    "Not Chain Response": Template(never_next, (A,), "After {a}, the next step is never {b}."),
    "Not Chain Precedence": Template(never_next, (B,), "{b} never happens directly after {a}."),
    "Not Chain Succession": Template(never_next, (A, B), "No case goes straight from {a} to {b}."),
}
