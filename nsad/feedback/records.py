"""What people decide: an expert about a rule, an analyst about a case."""

from dataclasses import dataclass
from datetime import datetime

from nsad.declare.rule import Rule

ANOMALY, LEGITIMATE, UNSURE = JUDGEMENTS = ("anomaly", "legitimate", "unsure")


@dataclass(frozen=True)
class Approval:
    """A tick. A rule that came from a file may have no name, reason or time."""

    rule: Rule
    name: str = ""
    reason: str = ""
    time: datetime | None = None


@dataclass(frozen=True)
class Verdict:
    judgement: str  # one of JUDGEMENTS, or "" beside a comment on a case that is not judged yet
    comment: str = ""
    time: datetime | None = None
