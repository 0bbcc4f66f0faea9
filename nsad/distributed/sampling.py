"""The cases to train on: a random share, and one more for each *trait* that those lack.

A trait is an activity, a transition, or a value at a step. Shown by a single case, it is known to
the model and still as rare as anything can be. The choice depends on the case ids alone, and not on
the files or the cluster.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from nsad.distributed.cluster import Spread
from nsad.distributed.parts import Part, draws_of, reunited
from nsad.distributed.survey import Survey
from nsad.log.eventlog import EventLog, Floats, Integers

SAMPLE_EVENTS = 1_000_000  # over three times what the network reads
_MOST_ADDED = 0.05  # of the random cases; more would make oddness itself look common


@dataclass(frozen=True, eq=False)
class Sample:
    share: float  # the cases whose draw is below it
    added: Floats = field(default_factory=lambda: np.empty(0))  # and those with these draws

    @classmethod
    def at_random(cls, survey: Survey) -> "Sample":
        return cls(min(1, SAMPLE_EVENTS / survey.events))

    @classmethod
    def choose(
        cls, parts: Spread[Part], survey: Survey, learnt: Sequence[str], read: Sequence[str]
    ) -> "Sample":
        """Keeps the values of the `learnt` columns, and the steps where those `read` have any."""
        if (share := cls.at_random(survey).share) == 1:
            return cls(share)
        traits = parts.total("Choosing a sample", partial(_traits, learnt, read), _merged)
        lacking = traits[traits["draw"] >= share].sort_values(["events", "draw"], ascending=False)
        others = lacking.loc[~lacking["needed"], "draw"].unique()
        most = int(_MOST_ADDED * share * survey.cases)
        return cls(share, np.union1d(lacking.loc[lacking["needed"], "draw"], others[:most]))

    def fetch(self, parts: Spread[Part], also: Collection[str] = ()) -> EventLog:
        """`also` are the ids of further cases."""
        return reunited(list(parts.each("Fetching the sample", partial(self._among, list(also)))))

    def _among(self, also: list[str], part: Part) -> Part:
        ids = part.as_log().case_ids
        draws = draws_of(ids)
        return part.take((draws < self.share) | np.isin(draws, self.added) | ids.isin(also))


def _traits(learnt: Sequence[str], read: Sequence[str], part: Part) -> pd.DataFrame:
    """By a hash of each trait: its events, the lowest draw of its cases, and if it is `needed`."""
    log = part.as_log()
    steps, draws = _hashes("step", log.activities)[log.traces.values], draws_of(log.case_ids)
    tables = []
    for needed, beside in _beside_each_step(log, learnt, read):
        keys = pd.util.hash_array(steps) ^ beside
        table = pd.Series(draws[log.traces.owners]).groupby(keys).agg(events="size", draw="min")
        tables.append(table.assign(needed=needed))
    return pd.concat(tables)


def _beside_each_step(
    log: EventLog, learnt: Sequence[str], read: Sequence[str]
) -> Iterator[tuple[bool, Integers]]:
    codes, offsets = log.traces.values, log.traces.offsets
    yield True, np.zeros(len(codes), np.uint64)
    for column in read:
        yield True, _hashes(f"has {column}", ["no", "yes"])[log.events[column].notna().astype(int)]
    for side, shift, edges in (("before", 1, offsets[:-1]), ("after", -1, offsets[1:] - 1)):
        neighbours = np.roll(codes, shift)
        neighbours[edges] = -1
        yield False, _hashes(side, [*log.activities, ""])[neighbours]
    for column in learnt:
        values, names = log.categories(column)
        yield False, _hashes(f"value of {column}", [*names, ""])[values]


def _hashes(kind: str, names: list[str]) -> Integers:
    return pd.util.hash_array(np.array([f"{kind}: {name}" for name in names], object))


def _merged(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables).groupby(level=0).agg({"events": "sum", "draw": "min", "needed": "any"})
