"""A decision as a row of text, the way projects and models store it."""

import json
from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from nsad.declare.decl import parse_rule
from nsad.feedback.decisions import (
    KINDS,
    Allowance,
    Decision,
    Requirement,
    SignOff,
    Tick,
    subject_of,
)


def decision_row(decision: Decision) -> tuple[str | None, ...]:
    """`kind, subject, causes, until, name, reason, time`."""
    causes = decision.causes if isinstance(decision, Tick) else None
    until = decision.until if isinstance(decision, Allowance) else None
    signed = decision.sign_off
    return (
        KINDS[type(decision)],
        subject_of(decision),
        None if causes is None else json.dumps(causes),
        until.isoformat() if until else None,
        signed.name,
        signed.reason,
        signed.time.isoformat() if signed.time else None,
    )


def decision_from_row(row: Sequence[Any]) -> Decision:
    kind, subject, causes, until, name, reason, time = row
    signed = SignOff(name, reason, datetime.fromisoformat(time) if time else None)
    if kind == KINDS[Allowance]:
        return Allowance(subject, date.fromisoformat(until) if until else None, signed)
    if kind == KINDS[Requirement]:
        return Requirement(parse_rule(subject), signed)
    if kind == KINDS[Tick]:
        return Tick(parse_rule(subject), tuple(json.loads(causes)) if causes else None, signed)
    raise ValueError(kind)
