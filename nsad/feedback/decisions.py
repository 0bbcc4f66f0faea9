"""What an expert decides about a process, and the register that holds it all."""

from dataclasses import dataclass, replace
from datetime import date, datetime

from nsad.declare.rule import Rule


@dataclass(frozen=True)
class SignOff:
    """A decision that came from a file may have no name, reason or time."""

    name: str = ""
    reason: str = ""
    time: datetime | None = None


@dataclass(frozen=True)
class Allowance:
    """Closes the findings of one cause."""

    cause: str
    until: date | None = None  # the last day on which it may happen
    sign_off: SignOff = SignOff()


@dataclass(frozen=True)
class Requirement:
    """Gives a finding to each case that breaks the rule, and excuses nothing."""

    rule: Rule
    sign_off: SignOff = SignOff()


@dataclass(frozen=True)
class Tick:
    """Requires its rule, and allows `causes` within the cases that fulfil it."""

    rule: Rule
    causes: tuple[str, ...] | None = None  # None stands for all that its cases share
    sign_off: SignOff = SignOff()


Decision = Allowance | Requirement | Tick
# The word for each kind, in stored projects and in register files.
KINDS: dict[type[Decision], str] = {Allowance: "allow", Requirement: "require", Tick: "tick"}


@dataclass(frozen=True)
class Register:
    """The decisions in force, oldest first."""

    decisions: tuple[Decision, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.decisions)

    def adding(self, *decisions: Decision) -> "Register":
        """A decision replaces an earlier one of its kind on the same subject."""
        latest = {(type(one), subject_of(one)): one for one in (*self.decisions, *decisions)}
        return Register(tuple(latest.values()))

    @property
    def unsigned(self) -> frozenset[Decision]:
        """What is decided, whoever decided it and in whatever order."""
        return frozenset(replace(one, sign_off=SignOff()) for one in self.decisions)

    @property
    def allowances(self) -> list[Allowance]:
        return [one for one in self.decisions if isinstance(one, Allowance)]

    @property
    def requirements(self) -> list[Requirement]:
        return [one for one in self.decisions if isinstance(one, Requirement)]

    @property
    def ticks(self) -> list[Tick]:
        return [one for one in self.decisions if isinstance(one, Tick)]

    @property
    def required_rules(self) -> list[Rule]:
        demands = (one for one in self.decisions if not isinstance(one, Allowance))
        return list(dict.fromkeys(one.rule for one in demands))


def subject_of(decision: Decision) -> str:
    """The cause or the rule that it is about."""
    return decision.cause if isinstance(decision, Allowance) else str(decision.rule)


def label(decision: Decision) -> str:
    """What tells it from every other decision in a register."""
    return f"{KINDS[type(decision)]} {subject_of(decision)}"
