"""Who does the steps of a log."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from nsad.detection.perspectives.steps import Steps
from nsad.log.eventlog import Integers


@dataclass(frozen=True, eq=False)
class Staff:
    """The names in one column, such as the resource or the team."""

    steps: Steps
    codes: Integers  # for each event; -1 where it has none
    names: pd.Index

    @classmethod
    def of(cls, steps: Steps, column: str) -> "Staff":
        if (name := steps.log.column(column)) is None:
            return cls(steps, np.full(len(steps.owners), -1), pd.Index([], dtype=str))
        values = steps.log.events[name].astype("category").cat
        return cls(steps, values.codes.to_numpy(np.int64), values.categories.astype(str))

    @cached_property
    def counts(self) -> pd.Series:
        """Events by person and step. Those of the parts of a log add up to those of the whole."""
        activities, named = pd.Index(self.steps.log.activities), self.codes >= 0
        keys = self.codes[named] * len(activities) + self.steps.log.traces.values[named]
        counts = pd.Series(keys).value_counts()
        people, steps = np.divmod(counts.index.to_numpy(), len(activities))
        index = [self.names[people], activities[steps]]
        return counts.set_axis(pd.MultiIndex.from_arrays(index, names=["person", "step"]))

    def rows_without(self, names: list[str]) -> Integers:
        """The events that have a name, and none of these."""
        return np.flatnonzero(np.append(~self.names.isin(names), False)[self.codes])
