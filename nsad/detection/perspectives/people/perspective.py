"""Who does the work: four eyes, back and forth, and new names."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import pandas as pd

from nsad.detection.findings import join_findings
from nsad.detection.perspectives.base import summed
from nsad.detection.perspectives.people.four_eyes import FourEyes
from nsad.detection.perspectives.people.handovers import Handovers
from nsad.detection.perspectives.people.newcomers import Newcomers
from nsad.detection.perspectives.people.staff import Staff
from nsad.detection.perspectives.steps import Steps, gravest
from nsad.log.eventlog import RESOURCE, EventLog
from nsad.log.window import Cuts


@dataclass(frozen=True)
class People:
    four_eyes: FourEyes
    handovers: Handovers
    newcomers: Newcomers
    # Of the whole log, while its parts are scored. It is not learnt, and not saved.
    workload: pd.Series | None = field(default=None, compare=False)

    @classmethod
    def fit(cls, log: EventLog, amounts: Sequence[str]) -> Self:
        staff = Staff.of(Steps(log), RESOURCE)
        return cls(FourEyes.fit(staff), Handovers.fit(staff.steps), Newcomers.fit(staff.counts))

    def findings(self, log: EventLog, cuts: Cuts) -> pd.DataFrame:
        staff = Staff.of(Steps(log), RESOURCE)
        workload = staff.counts if self.workload is None else self.workload
        tables = (
            self.four_eyes.findings(staff),
            self.handovers.findings(staff.steps),
            self.newcomers.findings(staff, workload),
        )
        return gravest(join_findings(tables))

    def recount(self, log: EventLog) -> Self:
        """Newcomers cannot be added up, and are fitted anew on the whole workload."""
        staff = Staff.of(Steps(log), RESOURCE)
        four_eyes, handovers = self.four_eyes.recount(staff), self.handovers.recount(staff.steps)
        return replace(self, four_eyes=four_eyes, handovers=handovers)

    @classmethod
    def total(cls, parts: Sequence[Self]) -> Self:
        pairs = summed((part.four_eyes.pairs for part in parts), "cases", "breaches")
        [handovers] = summed(([part.handovers] for part in parts), "cases", "breaches")
        return cls(replace(parts[0].four_eyes, pairs=pairs), handovers, parts[0].newcomers)

    def to_json(self) -> dict[str, Any]:
        return {name: saved for name, saved in asdict(self).items() if name != "workload"}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        return cls(
            FourEyes.from_json(saved["four_eyes"]),
            Handovers(**saved["handovers"]),
            Newcomers.from_json(saved["newcomers"]),
        )


def workload_of(log: EventLog) -> pd.Series:
    """Events by person and step."""
    return Staff.of(Steps(log), RESOURCE).counts


def total_workload(parts: Sequence[pd.Series]) -> pd.Series:
    return pd.concat(parts).groupby(["person", "step"]).sum()
