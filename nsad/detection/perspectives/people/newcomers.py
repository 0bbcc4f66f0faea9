"""Names never seen in training, at steps that a settled few do."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from nsad.detection.findings import PEOPLE, findings_table
from nsad.detection.perspectives.people.staff import Staff
from nsad.detection.perspectives.tails import FEWEST_CASES

NEW_NAME = "New name: "  # how its causes begin
_FEW, _NEARLY_ALL = 20, 0.95  # so many people do so much of a settled step
_MOST_PASSERS_BY = 0.01  # of a step's events: by names with under `_ROUTINE` events in the log
_ROUTINE = 5
_ROUTINE_SHARE = 0.25  # of what a regular does of the step


@dataclass(frozen=True)
class SettledStep:
    regulars: int
    events: int
    by_regulars: int


@dataclass(frozen=True)
class Newcomers:
    known: list[str]
    settled: dict[str, SettledStep]
    routine: int = _ROUTINE
    routine_share: float = _ROUTINE_SHARE

    @classmethod
    def fit(cls, workload: pd.Series) -> Self:
        """From `Staff.counts`."""
        counts = workload.sort_values(ascending=False).to_frame("events")
        counts["passing"] = counts["events"] * (
            counts.groupby("person")["events"].transform("sum") < _ROUTINE
        )
        settled = {}
        for step, people in counts.groupby("step"):
            done = people["events"].to_numpy().cumsum()
            regulars = int(np.searchsorted(done, _NEARLY_ALL * done[-1])) + 1
            steady = people["passing"].sum() <= _MOST_PASSERS_BY * done[-1]
            if steady and regulars <= _FEW and done[-1] >= FEWEST_CASES:
                settled[step] = SettledStep(regulars, int(done[-1]), int(done[regulars - 1]))
        return cls(sorted(counts.index.unique("person")) if settled else [], settled)

    def strangers(self, counts: pd.Series) -> pd.MultiIndex:
        """The new names and the settled steps that they do, but not routinely.

        This alone looks at the whole of the log being scored, through its `Staff.counts`.
        """
        people, steps = (counts.index.get_level_values(level) for level in ("person", "step"))
        regulars = steps.map({name: step.regulars for name, step in self.settled.items()}).to_numpy(
            float, na_value=np.nan
        )
        regular_share = counts.groupby("step").transform("sum") / regulars
        rarely = (counts < self.routine) | (counts < self.routine_share * regular_share)
        return counts.index[~people.isin(self.known) & ~np.isnan(regulars) & rarely]

    def findings(self, staff: Staff, counts: pd.Series) -> pd.DataFrame:
        log, rows = staff.steps.log, staff.rows_without(self.known)
        people, steps = (
            staff.names[staff.codes[rows]],
            pd.Index(log.activities)[log.traces.values[rows]],
        )
        found = pd.MultiIndex.from_arrays([people, steps]).isin(self.strangers(counts))
        if not found.any():
            return findings_table()
        causes = [f"{NEW_NAME}{person}" for person in people[found]]
        reasons = [self._reason(*each) for each in zip(people[found], steps[found], strict=True)]
        weights = np.log([1 + _FEW / self.settled[step].regulars for step in steps[found]])
        return staff.steps.findings(PEOPLE, rows[found], None, causes, reasons, weights)

    def _reason(self, person: str, name: str) -> str:
        step = self.settled[name]
        regulars = "one name" if step.regulars == 1 else f"the same {step.regulars} names"
        return (
            f"'{name}' was done by {person}, a name that is not in the log that was learnt. "
            f"There, {regulars} did it {step.by_regulars:,} of {step.events:,} times."
        )

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        settled = {name: SettledStep(**step) for name, step in saved["settled"].items()}
        return replace(cls(**saved), settled=settled)
