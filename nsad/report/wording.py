"""Findings and decisions in plain words, for the pages and the report."""

from datetime import date
from typing import Any

from nsad.detection.cause_wording import describe_cause
from nsad.detection.findings import RULE, rule_in
from nsad.feedback.decisions import Allowance, Decision, Requirement, SignOff


def plain_reason(finding: Any) -> str:
    """Of a row of findings. A required rule is given as its sentence."""
    rule = rule_in(finding.cause) if finding.kind == RULE else None
    reason: str = finding.reason
    return reason.replace(f" {finding.cause}.", f": {rule.sentence}") if rule else reason


def describe_decision(decision: Decision) -> str:
    if isinstance(decision, Allowance):
        end = f" until {day(decision.until)}" if decision.until else ""
        return f"Allowed{end}: {describe_cause(decision.cause)}"
    kind = "Required" if isinstance(decision, Requirement) else "Ticked as legitimate"
    return f"{kind}: {decision.rule.sentence}"


def describe_sign_off(signed: SignOff) -> str:
    """`by Kim on 4 March 2025`."""
    when = f" on {day(signed.time.astimezone())}" if signed.time else ""
    return f"by {signed.name}{when}" if signed.name else f"{when} (no name given)".strip()


def day(time: date) -> str:
    return f"{time.day} {time:%B %Y}"
