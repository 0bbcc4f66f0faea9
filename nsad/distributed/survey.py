"""What scoring must know of the whole log, and cannot see in a part of it."""

import operator
from dataclasses import dataclass
from functools import reduce

import pandas as pd

from nsad.detection.perspectives.people.perspective import total_workload, workload_of
from nsad.distributed.parts import Part
from nsad.log import limits
from nsad.log.window import Window


@dataclass(frozen=True, eq=False)
class Survey:
    events: int
    cases: int
    activities: frozenset[str]
    window: Window
    workload: pd.Series

    @classmethod
    def of(cls, part: Part) -> "Survey":
        log = part.as_log()
        names = frozenset(log.activities)
        return cls(len(log.events), len(log), names, Window.of(log), workload_of(log))

    @classmethod
    def total(cls, parts: list["Survey"]) -> "Survey":
        activities = frozenset[str]().union(*(part.activities for part in parts))
        limits.enforce(len(activities), limits.MAX_ACTIVITIES, "activities")
        return cls(
            sum(part.events for part in parts),
            sum(part.cases for part in parts),
            activities,
            reduce(operator.or_, (part.window for part in parts)),
            total_workload([part.workload for part in parts]),
        )

    def __str__(self) -> str:
        return (
            f"Events: {self.events:,}. Cases: {self.cases:,}. Activities: {len(self.activities):,}."
        )
