"""How many of the learnt cases do what: the evidence behind every finding about the flow."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from nsad.declare.rule import MAX_COUNT
from nsad.log.eventlog import EventLog, Integers
from nsad.log.transitions import directly_follows

EDGE = ""  # the step before a case's first, and after its last
# A pair's columns that count the cases which fulfil a template, with `step` as its trigger.
KEPT = {
    "preceded": "Precedence",
    "followed": "Response",
    "each_preceded": "Alternate Precedence",
    "each_followed": "Alternate Response",
}


class Pair(NamedTuple):
    """Cases with a step and another one."""

    together: int = 0
    later: int = 0  # the other comes after the step at least once
    preceded: int = 0
    followed: int = 0
    each_preceded: int = 0
    each_followed: int = 0


@dataclass(frozen=True, eq=False)
class Norms:
    """Every count is of cases. Pairs and transitions that never happen have no row."""

    cases: int
    steps: pd.DataFrame  # step, place (its mean position), times (cases with it 1, 2... times)
    pairs: pd.DataFrame  # step, other, and the fields of `Pair`
    transitions: pd.DataFrame  # step, next, cases

    @classmethod
    def learn(cls, log: EventLog) -> "Norms":
        return cls(len(log), _steps(log), _pairs(log), _transitions(log))

    @classmethod
    def total(cls, parts: Sequence["Norms"]) -> "Norms":
        """What `learn` gives for the cases of all these parts together."""
        steps = _total_steps(pd.concat([part.steps for part in parts]))
        names = list(steps["step"])
        return cls(
            sum(part.cases for part in parts),
            steps,
            _total_by([part.pairs for part in parts], ["step", "other"], names),
            _total_by([part.transitions for part in parts], ["step", "next"], [*names, EDGE]),
        )

    def having(self, step: str, times: int = 1) -> int:
        """Cases with the step at least so many times."""
        if step == EDGE:
            return self.cases
        return self._times[step][times - 1] if step in self._times else 0

    def pairs_of(self, step: str) -> dict[str, Pair]:
        if step not in self._pairs_read:
            rows, (others, counts) = self._pair_rows.get(step, []), self._pair_columns
            pairs = map(Pair._make, counts[rows].tolist())
            self._pairs_read[step] = dict(zip(others[rows], pairs, strict=True))
        return self._pairs_read[step]

    @cached_property
    def places(self) -> dict[str, float]:
        return defaultdict(float, zip(self.steps["step"], self.steps["place"], strict=True))

    @cached_property
    def ways_out(self) -> dict[str, dict[str, int]]:
        return _nested(
            self.transitions["step"], self.transitions["next"], self.transitions["cases"]
        )

    @cached_property
    def ways_in(self) -> dict[str, dict[str, int]]:
        return _nested(
            self.transitions["next"], self.transitions["step"], self.transitions["cases"]
        )

    def going(self, step: str, following: str) -> int:
        return self.ways_out[step].get(following, 0)

    @cached_property
    def _times(self) -> dict[str, list[int]]:
        return dict(zip(self.steps["step"], np.stack(self.steps["times"]).tolist(), strict=True))

    @cached_property
    def _pair_rows(self) -> dict[str, list[int]]:
        return self.pairs.groupby("step", observed=True).indices

    @cached_property
    def _pair_columns(self) -> tuple[np.ndarray, Integers]:
        return self.pairs["other"].to_numpy(object), self.pairs[list(Pair._fields)].to_numpy()

    @cached_property
    def _pairs_read(self) -> dict[str, dict[str, Pair]]:
        return {}


def _nested(outer: pd.Series, inner: pd.Series, counts: pd.Series) -> dict[str, dict[str, int]]:
    nested = defaultdict[str, dict[str, int]](dict)
    for first, second, count in zip(outer.tolist(), inner.tolist(), counts.tolist(), strict=True):
        nested[first][second] = count
    return nested


def _steps(log: EventLog) -> pd.DataFrame:
    variants, size = log.traces.variants, len(log.activities)
    traces = variants.traces
    keys, firsts, times = np.unique(
        traces.owners * size + traces.values, return_index=True, return_counts=True
    )
    variant, step = np.divmod(keys, size)
    cases = variants.counts[variant]
    exactly = np.zeros((size, MAX_COUNT), np.int64)
    np.add.at(exactly, (step, times.clip(max=MAX_COUNT) - 1), cases)
    at_least = exactly[:, ::-1].cumsum(1)[:, ::-1]
    places = np.bincount(step, cases * (firsts - traces.offsets[variant])) / at_least[:, 0]
    return pd.DataFrame({"step": log.activities, "place": places, "times": list(at_least)})


def _total_steps(steps: pd.DataFrame) -> pd.DataFrame:
    codes, names = pd.factorize(steps["step"], sort=True)
    times, total = np.stack(steps["times"].tolist()), np.zeros((len(names), MAX_COUNT), np.int64)
    np.add.at(total, codes, times)
    places = np.bincount(codes, np.round(steps["place"] * times[:, 0])) / total[:, 0]
    return pd.DataFrame({"step": list(names), "place": places, "times": list(total)})


def _total_by(tables: list[pd.DataFrame], keys: list[str], names: list[str]) -> pd.DataFrame:
    alike = dict.fromkeys(keys, pd.CategoricalDtype(names))
    rows = pd.concat([table.astype(alike) for table in tables])
    return rows.groupby(keys, as_index=False, observed=True).sum()


def _pairs(log: EventLog) -> pd.DataFrame:
    from nsad.declare.mining.counting import BINARY, Census  # scipy would slow every scoring
    from nsad.declare.mining.occurrences import Occurrences

    census = Census(log, Occurrences(log), np.ones(len(log.activities), bool))
    shapes = [shape.template for shape in BINARY]
    forbidding = [shapes.index(name) for name in ("Not Responded Existence", "Not Response")]
    demanding = [shapes.index(name) for name in KEPT.values()]
    blocks = []
    for step in range(len(log.activities)):
        activated, fulfilled = census.binary(step)
        counts = np.hstack([(activated - fulfilled)[:, forbidding], fulfilled[:, demanding]])
        others = np.setdiff1d(np.flatnonzero(counts[:, 0]), step)
        blocks.append(np.column_stack([np.full_like(others, step), others, counts[others]]))
    pairs = pd.DataFrame(np.vstack(blocks), columns=["step", "other", *Pair._fields], dtype="int32")
    for column in ("step", "other"):
        pairs[column] = pd.Categorical.from_codes(pairs[column], log.activities)
    return pairs


def transitions_by_variant(log: EventLog) -> pd.DataFrame:
    """`variant, step, next`, once for each transition that a variant has."""
    edge = len(log.activities)
    steps, nexts = directly_follows(log.traces.variants.traces, edge, edge)
    ways = pd.DataFrame({"variant": steps.owners, "step": steps.values, "next": nexts.values})
    ways = ways.drop_duplicates()
    for end in ("step", "next"):
        ways[end] = pd.Categorical.from_codes(ways[end], [*log.activities, EDGE])
    return ways


def _transitions(log: EventLog) -> pd.DataFrame:
    ways = transitions_by_variant(log)
    ways["cases"] = log.traces.variants.counts[ways["variant"]]
    return ways.groupby(["step", "next"], as_index=False, observed=True)["cases"].sum()
