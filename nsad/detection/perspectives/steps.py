"""Where the steps of a log stand, and which of them share a case."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from nsad.detection.findings import COLUMNS, findings_table
from nsad.detection.perspectives.tails import FEWEST_CASES
from nsad.log.eventlog import EventLog, Floats, Integers, Mask

_ODD_SHARE = 0.1  # more than a log's anomalies of flow, as a rule


@dataclass(frozen=True, eq=False)
class Steps:
    log: EventLog

    @cached_property
    def by_activity(self) -> dict[str, Integers]:
        """The rows of each."""
        codes = self.log.traces.values
        narrow = codes.astype(np.min_scalar_type(len(self.log.activities)))  # sorts by radix
        ends = np.cumsum(np.bincount(codes, minlength=len(self.log.activities)))
        parts = np.split(np.argsort(narrow, kind="stable"), ends[:-1])
        return dict(zip(self.log.activities, parts, strict=False))

    def rows(self, activity: str) -> Integers:
        return self.by_activity.get(activity, np.empty(0, np.intp))

    def pairs(self, first: str, second: str) -> tuple[Integers, Integers]:
        """For each `second` that has a `first` before it in its case: the latest such, and it."""
        return self.latest(self.rows(first), self.rows(second))

    def latest(self, earlier: Integers, later: Integers) -> tuple[Integers, Integers]:
        at = np.searchsorted(earlier, later) - 1
        earlier, later = earlier[at[at >= 0]], later[at >= 0]
        together = self.owners[earlier] == self.owners[later]
        return earlier[together], later[together]

    def neighbours(self, first: str, second: str) -> tuple[Integers, Integers]:
        """Each `first` that a `second` directly follows, and that one."""
        later = self.rows(second)
        code = self.log.activities.index(first) if first in self.by_activity else -2
        later = later[self.previous[later] == code]
        return later - 1, later

    @property
    def owners(self) -> Integers:
        return self.log.traces.owners

    @cached_property
    def previous(self) -> Integers:
        """For each event the activity before it, or -1."""
        previous = np.roll(self.log.traces.values, 1)
        previous[self.log.traces.offsets[:-1]] = -1
        return previous

    @cached_property
    def moves(self) -> tuple[Integers, Integers, Integers]:
        """Each event's move from the step before, and for each move an example row and a count."""
        keys = self.previous.astype(np.int64) * len(self.log.activities) + self.log.traces.values
        moves = pd.factorize(keys)[0]
        examples = np.empty(moves.max() + 1, np.intp)
        examples[moves] = np.arange(len(moves))
        return moves, examples, np.bincount(moves)

    @cached_property
    def ordinary_cases(self) -> Integers:
        """All but the cases with the rarest moves, whose flow may explain their odd values."""
        moves, _, counts = self.moves
        rarest = np.minimum.reduceat(counts[moves], self.log.traces.offsets[:-1])
        return np.flatnonzero(rarest >= min(np.quantile(rarest, _ODD_SHARE), FEWEST_CASES))

    def sample(self, cases: int) -> "Steps":
        """The steps of at most so many cases: the same ones every time."""
        if len(self.log) <= cases:
            return self
        chosen = np.random.default_rng(0).choice(len(self.log), cases, replace=False)
        return Steps(self.log.take(np.sort(chosen)))

    def count_cases(self, rows: Integers) -> int:
        """`rows` must ascend."""
        return int(run_starts(self.owners[rows]).sum())

    def positions(self, rows: Integers) -> Integers:
        return rows - self.log.traces.offsets[self.owners[rows]] + 1

    def numbers(self, column: str) -> Floats:
        """NaN throughout if this log lacks the column."""
        if self.log.column(column) is None:
            return np.full(len(self.log.events), np.nan)
        return self.log.numbers(column)

    def so_far(self, numbers: Floats) -> Floats:
        """For each event, the latest of these numbers in its case."""
        return np.asarray(pd.Series(numbers).groupby(self.owners).ffill())

    def findings(
        self,
        kind: str,
        rows: Integers,
        partners: Integers | None,
        causes: str | Sequence[str],
        reasons: str | Sequence[str],
        weights: Floats | float,
    ) -> pd.DataFrame:
        """A findings table from rows of the log."""
        return findings_table(
            index=self.owners[rows],
            cause=causes,
            kind=kind,
            position=self.positions(rows),
            partner=0 if partners is None else (partners != rows) * self.positions(partners),
            reason=reasons,
            weight=weights,
        )


def gravest(findings: pd.DataFrame) -> pd.DataFrame:
    """One finding for each case and cause, in the order of the log."""
    kept = findings[list(COLUMNS)].sort_values("weight", ascending=False, kind="stable")
    kept = kept.drop_duplicates(["index", "cause"])
    return kept.sort_values(["index", "position", "cause"], ignore_index=True)


def in_cases(count: int, total: int) -> str:
    return f"{f'{count:,}' if count else 'none'} of {total:,} cases"


def run_starts(keys: Integers) -> Mask:
    """Where a run of equal keys begins. No key is negative."""
    return np.diff(keys, prepend=-1) != 0


def pairs_within(groups: Integers) -> Iterator[tuple[Integers, Integers]]:
    """Every two places of one run of `groups`, by growing distance, so memory stays linear."""
    places = np.arange(len(groups))
    for distance in range(1, len(groups)):
        places = places[places + distance < len(groups)]
        places = places[groups[places] == groups[places + distance]]
        if not len(places):
            return
        yield places, places + distance
