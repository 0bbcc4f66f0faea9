"""Work passed back and forth between two teams, or two people where the log names no teams."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from nsad.detection.findings import PEOPLE, findings_table
from nsad.detection.perspectives.people.staff import Staff
from nsad.detection.perspectives.steps import Steps, in_cases, run_starts
from nsad.detection.perspectives.tails import FEWEST_CASES
from nsad.log.eventlog import RESOURCE, Integers
from nsad.log.read.column_names import plain

_TEAM = re.compile("(org|support|assignment|assigned)?(group|team|department|dept|unit)(name|id)?")
_COMMON, _RARE = 0.9, 0.99
CAUSE = "Work is passed back and forth"


@dataclass(frozen=True)
class Handovers:
    column: str
    most: int  # handovers between the same two that are still usual
    cases: int
    breaches: int

    @classmethod
    def fit(cls, steps: Steps) -> Self:
        column = next(
            (name for name in steps.log.attributes if _TEAM.fullmatch(plain(name))), RESOURCE
        )
        counts = _longest_rallies(steps, column)
        common, rare = np.quantile(counts, [_COMMON, _RARE], method="higher")
        # As far again as from one case in ten to one in a hundred, and at least a return trip.
        most = int(max(rare + max(2 * (rare - common), 1), 3))
        return cls(column, most, len(counts), int((counts > most).sum()))

    def recount(self, steps: Steps) -> Self:
        counts = _longest_rallies(steps, self.column)
        return replace(self, cases=len(counts), breaches=int((counts > self.most).sum()))

    def findings(self, steps: Steps) -> pd.DataFrame:
        staff = Staff.of(steps, self.column)
        rallies = _rallies(staff).loc[lambda each: each["count"] > self.most]
        if rallies.empty or self.cases < FEWEST_CASES:
            return findings_table()
        rows, partners, counts = rallies[["row", "partner", "count"]].to_numpy().T
        evidence = (
            f"It changes hands between the same two more than {self.most} times in a row "
            f"in {in_cases(self.breaches, self.cases)}."
        )
        sides = (staff.names[staff.codes[each]] for each in (partners, rows))
        reasons = [
            f"The work was passed {count} times between {one} and {other}. {evidence}"
            for one, other, count in zip(*sides, counts, strict=True)
        ]
        return steps.findings(PEOPLE, rows, partners, CAUSE, reasons, np.log(counts / self.most))


def _longest_rallies(steps: Steps, column: str) -> Integers:
    """By case."""
    counts, rallies = np.zeros(len(steps.log), int), _rallies(Staff.of(steps, column))
    np.maximum.at(counts, steps.owners[rallies["row"]], rallies["count"])
    return counts


def _rallies(staff: Staff) -> pd.DataFrame:
    """Each stretch in which two hold a case by turns: its last handover, and how many it has."""
    rows, owners = staff.rows_without([]), staff.steps.owners
    rows = rows[run_starts(owners[rows] * len(staff.names) + staff.codes[rows])]
    holders, cases = staff.codes[rows], owners[rows]
    returns = np.zeros(len(rows), np.int8)
    returns[2:] = (holders[2:] == holders[:-2]) & (cases[2:] == cases[:-2])
    edges = np.diff(returns, prepend=0, append=0)
    starts, stops = np.flatnonzero(edges == 1), np.flatnonzero(edges == -1)
    return pd.DataFrame(
        {"row": rows[stops - 1], "partner": rows[stops - 2], "count": stops - starts + 1}
    )
