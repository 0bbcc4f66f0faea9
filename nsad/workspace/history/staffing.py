"""Who has done what in the whole history, as a new name is odd only until its work is routine."""

import json
import sqlite3
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from nsad.detection.perspectives.people.perspective import People, total_workload, workload_of
from nsad.log.eventlog import ACTIVITY, CASE, RESOURCE, EventLog
from nsad.workspace.database import LISTED

if TYPE_CHECKING:
    from nsad.detection.detector import Detector

_KEY = ["person", "step"]


@dataclass(frozen=True, eq=False)
class Staffing:
    workload: pd.Series  # events by person and step

    @classmethod
    def of(cls, log: EventLog) -> Self:
        return cls(workload_of(log))

    @classmethod
    def from_json(cls, rows: list[Any]) -> Self:
        table = pd.DataFrame(rows, columns=[*_KEY, "events"])
        return cls(table.astype(dict.fromkeys(_KEY, str)).set_index(_KEY)["events"].astype(int))

    def to_json(self) -> list[Any]:
        return [[*key, events] for key, events in self.workload.items()]

    def replacing(self, old: EventLog, new: EventLog) -> "Staffing":
        workload = total_workload([self.workload, -workload_of(old), workload_of(new)])
        return Staffing(workload[workload > 0])

    def judged_otherwise(self, before: "Staffing", detector: "Detector") -> list[str]:
        """The people whose earlier work has become routine since then, or has ceased to be."""
        names: list[str] = []
        for people in _people(detector):
            now, then = (people.newcomers.strangers(one.workload) for one in (self, before))
            names += {person for person, _ in {*now} ^ {*then} if person in before.workload.index}
        return names


@dataclass(frozen=True)
class NewcomerStore:
    """The cases in which people whom the model never saw have done a settled step."""

    connection: sqlite3.Connection

    def cases_of(self, people: list[str]) -> list[str]:
        sql = f'SELECT "case" FROM newcomers WHERE person {LISTED}'
        return [case for (case,) in self.connection.execute(sql, [json.dumps(people)])]

    def note(self, log: EventLog, detector: "Detector", *, afresh: bool) -> None:
        if afresh:
            self.connection.execute("DELETE FROM newcomers")
        for people in _people(detector) if RESOURCE in log.events else ():
            events, learnt = log.events, people.newcomers
            new = events[RESOURCE].notna() & ~events[RESOURCE].isin(learnt.known)
            rows = events.loc[new & events[ACTIVITY].isin([*learnt.settled]), [RESOURCE, CASE]]
            sql = "INSERT OR IGNORE INTO newcomers VALUES (?, ?)"
            self.connection.executemany(sql, rows.astype(str).itertuples(index=False))


def _people(detector: "Detector") -> list[People]:
    return [one for one in detector.perspectives.values() if isinstance(one, People)]
