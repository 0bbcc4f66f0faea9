"""Who does the work: four eyes, back and forth, and new names."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import pandas as pd

from nsad.detection.findings import join_findings
from nsad.detection.perspectives.four_eyes import FourEyes
from nsad.detection.perspectives.handovers import Handovers
from nsad.detection.perspectives.newcomers import Newcomers
from nsad.detection.perspectives.staff import Staff
from nsad.detection.perspectives.steps import Steps, gravest
from nsad.log.boundaries import Cuts
from nsad.log.eventlog import RESOURCE, EventLog


@dataclass(frozen=True)
class People:
    four_eyes: FourEyes
    handovers: Handovers
    newcomers: Newcomers

    @classmethod
    def fit(cls, log: EventLog, amounts: Sequence[str]) -> Self:
        staff = Staff.of(Steps(log), RESOURCE)
        return cls(FourEyes.fit(staff), Handovers.fit(staff.steps), Newcomers.fit(staff))

    def findings(
        self, log: EventLog, cuts: Cuts, workload: pd.Series | None = None
    ) -> pd.DataFrame:
        """Where `log` is a part of a larger one, `workload` is that of the whole."""
        staff = Staff.of(Steps(log), RESOURCE)
        tables = (
            self.four_eyes.findings(staff),
            self.handovers.findings(staff.steps),
            self.newcomers.findings(staff, staff.counts if workload is None else workload),
        )
        return gravest(join_findings(tables))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        return cls(
            FourEyes.from_json(saved["four_eyes"]),
            Handovers(**saved["handovers"]),
            Newcomers.from_json(saved["newcomers"]),
        )


def workload_of(logs: Iterable[EventLog]) -> pd.Series:
    """Events by person and step, over all the parts of a log."""
    counts = pd.concat(Staff.of(Steps(log), RESOURCE).counts for log in logs)
    return counts.groupby(["person", "step"]).sum()
