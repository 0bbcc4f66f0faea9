"""What an analyst says about a case."""

from dataclasses import dataclass
from datetime import datetime

ANOMALY, LEGITIMATE, UNSURE = JUDGEMENTS = ("anomaly", "legitimate", "unsure")


@dataclass(frozen=True)
class Verdict:
    judgement: str  # one of JUDGEMENTS, or "" beside a comment on a case that is not judged yet
    comment: str = ""
    time: datetime | None = None
