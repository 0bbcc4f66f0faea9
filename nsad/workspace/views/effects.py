"""What one decision does to the flags: a forecast before it is taken, and its share afterwards."""

from dataclasses import dataclass, field, replace

import numpy as np

from nsad.detection.resolution import Resolver
from nsad.feedback.decisions import Allowance, Decision, Register, SignOff, Tick, label
from nsad.log.eventlog import Integers
from nsad.workspace.answers import contradicts
from nsad.workspace.caching import per_project
from nsad.workspace.records import LogEntry
from nsad.workspace.views.outcome import Outcome


@dataclass(frozen=True, eq=False)
class Effect:
    """Cases, by their index in the log."""

    in_force: bool
    cleared: Integers
    still_flagged: Integers  # of those with the allowed cause, or that follow the ticked rule
    newly_flagged: Integers
    allowed: Integers  # in which it closes a finding, be they cleared or not


def effect_of(outcome: Outcome, decision: Decision) -> Effect:
    """The flags with it against those without it, all other decisions being as they are."""
    decided = tuple(map(_unsigned, outcome.result.register.decisions))
    state = _State(outcome.resolver, outcome.anomalies, decided, outcome)
    return _effect(outcome.entry, state, _unsigned(decision))


@dataclass(frozen=True)
class _State:
    """All that an effect depends on, so that typing a reason works nothing out anew."""

    resolver: Resolver
    anomalies: bytes
    decisions: tuple[Decision, ...]
    outcome: Outcome = field(compare=False)


def _unsigned(decision: Decision) -> Decision:
    return replace(decision, sign_off=SignOff())


@per_project(64)
def _effect(entry: LogEntry, state: _State, decision: Decision) -> Effect:
    outcome = state.outcome
    now, name = outcome.result, label(decision)
    others = tuple(one for one in now.register.decisions if label(one) != name)
    if in_force := len(others) < len(now.register.decisions):
        before, after = outcome.under(Register(others)), now
    else:
        kept = Register(tuple(one for one in others if not contradicts(one, decision)))
        before, after = now, outcome.under(kept.adding(decision))
    found = after.findings
    if isinstance(decision, Tick):
        concerned = outcome.resolver.covered(decision.rule)
    elif isinstance(decision, Allowance):
        concerned = after.cases_of(found[found["cause"] == decision.cause])
    else:
        concerned = np.zeros(len(entry.log), bool)
    return Effect(
        in_force,
        cleared=np.flatnonzero(before.flagged & ~after.flagged),
        still_flagged=np.flatnonzero(concerned & before.flagged & after.flagged),
        newly_flagged=np.flatnonzero(after.flagged & ~before.flagged),
        allowed=np.unique(found["index"][found["closed_by"] == name]),
    )
