"""One person doing two steps that are nearly always done by two."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from nsad.declare.conditions import same
from nsad.declare.rule import Rule
from nsad.detection.findings import PEOPLE, findings_table
from nsad.detection.perspectives.people.staff import Staff
from nsad.detection.perspectives.steps import in_cases, pairs_within, run_starts
from nsad.detection.perspectives.tails import FEWEST_CASES
from nsad.log.eventlog import RESOURCE, Integers

_SOLE_SHARE = 0.9  # a name that does this much of a step is a system, a role or a desk
_MOST_SHARED, _MOST_SHARED_OTHERWISE = 0.06, 0.015  # of the cases with both: approvals, and others
_MAIN_SHARE = 0.2  # of the cases: among the many rarer pairs, some look broken by chance
_FAR = 3  # from chance: as a factor, and in standard deviations
_NO_CHANCE, _SLIGHT_CHANCE = 0.0005, 0.003  # that two steps of a case fall to one person
_MOST_OVERLAP = 0.2  # of two staffs that are apart, where one and the same has 1
_MOST_STEPS = 300  # the commonest, which bounds the pairs
# Where four eyes are the custom. Other steps need the counts alone to show it.
_APPROVAL = re.compile("approv|authori[sz]|sign.?off|genehmig|freigabe|goedkeur|aprob", re.I)


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    cases: int
    breaches: int

    @property
    def rule(self) -> Rule:
        return Rule("Not Responded Existence", (self.first, self.second), target=same(RESOURCE))


@dataclass(frozen=True)
class FourEyes:
    placeholders: list[str]
    pairs: list[Pair]  # the most telling first
    ceiling: float = _MOST_SHARED

    @classmethod
    def fit(cls, staff: Staff) -> Self:
        totals = staff.counts.groupby("step").transform("sum")
        sole = staff.counts[(staff.counts >= _SOLE_SHARE * totals) & (totals >= FEWEST_CASES)]
        placeholders = sorted(sole.index.unique("person"))
        names = _steps_in_order(staff, placeholders)
        return cls(placeholders, _pairs(staff, placeholders, names) if len(names) > 1 else [])

    def recount(self, staff: Staff) -> Self:
        if not self.pairs:
            return self
        names = sorted({name for pair in self.pairs for name in (pair.first, pair.second)})
        rows, step = _doings(staff, self.placeholders, names)
        both, shared = (
            _together(pd.factorize(groups)[0], step, len(names))
            for groups in (staff.steps.owners[rows], _hands(staff, rows))
        )
        places = ((names.index(pair.first), names.index(pair.second)) for pair in self.pairs)
        pairs = [Pair(names[a], names[b], int(both[a, b]), int(shared[a, b])) for a, b in places]
        return replace(self, pairs=pairs)

    def findings(self, staff: Staff) -> pd.DataFrame:
        """For each person in a case, the most telling pair that they did."""
        ends = np.array([(pair.first, pair.second) for pair in self.pairs], object).ravel()
        codes, names = pd.factorize(ends)
        ranks = np.full((len(names), len(names)), -1)
        ranks[codes[::2], codes[1::2]] = ranks[codes[1::2], codes[::2]] = range(len(self.pairs))
        rows, step = _doings(staff, self.placeholders, list(names))
        hands, hits = _hands(staff, rows), []
        for one, other in pairs_within(hands):
            rank = ranks[step[one], step[other]]
            hits.append(np.stack([rank, one, other])[:, rank >= 0])
        if not hits or not (found := np.concatenate(hits, axis=1)).size:
            return findings_table()
        found = found[:, np.argsort(found[0], kind="stable")]
        rank, one, other = found[:, np.unique(hands[found[1]], return_index=True)[1]]
        pairs = [self.pairs[at] for at in rank]
        reasons = [
            f"{person} did both '{pair.first}' and '{pair.second}'. "
            f"One person does both in {in_cases(pair.breaches, pair.cases)}."
            for person, pair in zip(staff.names[staff.codes[rows[one]]], pairs, strict=True)
        ]
        causes = [str(pair.rule) for pair in pairs]
        weights = np.log(
            [max(2, self.ceiling * each.cases / (each.breaches + 1)) for each in pairs]
        )
        earlier, later = np.sort([rows[one], rows[other]], axis=0)
        return staff.steps.findings(PEOPLE, later, earlier, causes, reasons, weights)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        return replace(cls(**saved), pairs=[Pair(**pair) for pair in saved["pairs"]])


def _steps_in_order(staff: Staff, placeholders: list[str]) -> list[str]:
    """Those that people often do, by how early in a case."""
    log, rows = staff.steps.log, staff.rows_without(placeholders)
    places = pd.Series(staff.steps.positions(rows)).groupby(log.traces.values[rows])
    steps = places.agg(["size", "mean"]).nlargest(_MOST_STEPS, "size")
    steps = steps[steps["size"] >= FEWEST_CASES].sort_values("mean", kind="stable")
    return [log.activities[code] for code in steps.index]


def _pairs(staff: Staff, placeholders: list[str], names: list[str]) -> list[Pair]:
    """The steps that one person seldom does both of, where chance does not explain those who do.

    Either the same people do both steps but avoid doing so in one case, or different people do.
    """
    rows, step = _doings(staff, placeholders, names)

    def tally(groups: Integers, weights: ArrayLike = 1.0) -> csr_array:
        values = np.broadcast_to(weights, len(rows))
        return csr_array((values, (groups, step)), (groups.max() + 1, len(names)))

    by_case, by_person = tally(staff.steps.owners[rows]).sign(), tally(staff.codes[rows])
    by_hands = tally(hands := np.cumsum(run_starts(_hands(staff, rows))) - 1)
    both, overlap, shared = ((each.T @ each).toarray() for each in (by_case, by_person, by_hands))
    per_overlap = both / np.outer(by_person.sum(axis=0), by_person.sum(axis=0))
    expected = overlap * per_overlap
    margin = _FAR * np.sqrt(expected + 1)
    avoided = shared < np.minimum(expected / _FAR, expected - margin)
    # Without the overlap of the two staffs that is owed to the shared cases themselves.
    owed = (tally(hands, by_person[staff.codes[rows], step]).T @ by_hands).toarray()
    approves = np.array([bool(_APPROVAL.search(name)) for name in names])
    never = (overlap - owed - owed.T) * per_overlap <= _NO_CHANCE * both
    hardly = (shared >= expected + margin) & (approves | (expected <= _SLIGHT_CHANCE * both))
    one_staff = np.sqrt(np.outer(overlap.diagonal(), overlap.diagonal()))
    telling = avoided | (never | hardly) & (overlap <= _MOST_OVERLAP * one_staff)
    ceiling = np.where(approves, _MOST_SHARED, _MOST_SHARED_OTHERWISE)
    ceiling = ceiling * (approves | (both >= _MAIN_SHARE * len(staff.steps.log)))
    kept = np.triu((both >= FEWEST_CASES) & telling & (shared <= ceiling * both), 1)
    first, second = np.nonzero(kept)
    # Approvals come first, then what people avoid, then what most cases have.
    support = np.round(np.log2(both[kept]) * 2)
    order = np.lexsort((-second, first, -support, ~avoided[kept], ~approves[second]))
    pairs = [
        Pair(names[a], names[b], int(both[a, b]), int(shared[a, b]))
        for a, b in zip(first[order], second[order], strict=True)
    ]
    # Only the most telling of the broken pairs may be broken that often.
    leading = next((pair for pair in pairs if pair.breaches), None)
    return [p for p in pairs if p is leading or p.breaches <= _MOST_SHARED / 2 * p.cases]


def _together(groups: Integers, step: Integers, steps: int) -> Integers:
    """For every two steps, how many of the groups have both."""
    shape = groups.max(initial=0) + 1, steps
    has = csr_array((np.ones(len(step), np.int64), (groups, step)), shape).sign()
    return (has.T @ has).toarray()


def _doings(staff: Staff, placeholders: list[str], names: list[str]) -> tuple[Integers, Integers]:
    """Where someone first does one of these steps in a case, by case and person; and which."""
    log, rows = staff.steps.log, staff.rows_without(placeholders)
    step = pd.Index(names, dtype=str).get_indexer(log.activities)[log.traces.values[rows]]
    rows, step = rows[step >= 0], step[step >= 0]
    firsts = np.unique(_hands(staff, rows) * len(names) + step, return_index=True)[1]
    return rows[firsts], step[firsts]


def _hands(staff: Staff, rows: Integers) -> Integers:
    """A key for each case and person."""
    return staff.steps.owners[rows] * len(staff.names) + staff.codes[rows]
