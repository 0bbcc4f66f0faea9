"""Where the breaches of a rule concentrate, against the cases that could have broken it.

exposure = Exposure.of_rule(log, rule, cuts)    # or .of_cause, or any two masks
exposure.over_time()                            # period, cases, broken, share, length
[sentence(row) for row in exposure.factors().itertuples()]
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from nsad.analysis.periods import begun, periods_of, rate_over_time
from nsad.analysis.shares import fit, percent
from nsad.analysis.traits import Trait, traits
from nsad.declare.breaches import certain_offences
from nsad.declare.checking import check
from nsad.declare.decl import parse_rule
from nsad.declare.rule import Rule
from nsad.declare.values import Values
from nsad.declare.wording import column_name
from nsad.detection.perspectives.steps import run_starts
from nsad.errors import NsadError
from nsad.log.eventlog import RESOURCE, EventLog, Floats, Integers, Mask
from nsad.log.window import Cuts

PERIOD = "period"
COLUMNS = ["factor", "value", "cases", "broken", "share", "share_elsewhere"]
CHANCE = 0.001  # of naming anything at all where nothing is related
_LEAST_ODDS = 1.5  # times those elsewhere: in a large log, the slightest difference is no chance
_LEAST_Z = 3  # standard deviations above the cases of the same periods
_RESTATING = 0.1  # a column that tells all but this share of the outcomes is the outcome
_MOST_VALUES = 10  # named for one column


@dataclass(frozen=True, eq=False)
class Exposure:
    """The cases that could have broken a rule, and those among them that did."""

    log: EventLog
    could: Mask
    did: Mask
    steps: Sequence[str] = ()  # the activities at which to look at people and attributes first
    undecided: Mask | None = None  # outside `could` only because the export cut them
    spelt_out: Sequence[str | None] = ()  # the columns that the rule itself names

    @classmethod
    def of_rule(cls, log: EventLog, rule: Rule, cuts: Cuts) -> Self:
        verdicts = check(log, [rule])
        violated = verdicts.violated[0]
        certain = np.isin(np.arange(len(log)), certain_offences(Values(log), rule, cuts).cases)
        undecided = violated & (~certain | cuts.already_begun)
        could = (verdicts.fulfilled[0] | violated) & ~undecided
        columns = [log.column(name) for name in rule.columns]
        undecided |= verdicts.pending[0]
        return cls(log, could, violated & could, rule.activities, undecided, columns)

    @classmethod
    def of_cause(cls, log: EventLog, cause: str, cases: Integers, cuts: Cuts) -> Self:
        """`cases` are the indices of those with a finding of this cause, which may be no rule.

        If it is one, every case that breaks it did it: only the oddest of those have a finding.
        """
        found = np.isin(np.arange(len(log)), cases)
        try:
            exposure = cls.of_rule(log, parse_rule(cause), cuts)
        except NsadError:
            return cls(log, np.ones(len(log), bool), found)
        return replace(exposure, could=exposure.could | found, did=exposure.did | found)

    def over_time(self) -> pd.DataFrame:
        return rate_over_time(self.log, self.could, self.did)

    def factors(self, chance: float = CHANCE) -> pd.DataFrame:
        """`COLUMNS` and `step`, strongest first; no rows where nothing stands out.

        A value is compared with the other cases that have a value in its column at that step. It
        must also stand out among the cases of its own time. Periods with unusually few breaches
        come last, so that a rise shows both its ends.
        """
        times, cases = begun(self.log), np.flatnonzero(self.could)
        periods, tables = np.zeros(len(self.log), int), []
        if 0 < self.did.sum() < len(cases):
            if times is not None:
                names = periods_of(times[self.could])
                periods[cases] = names.cat.codes
                table = _contrast(Trait(PERIOD, "", cases, names.array), self.did, periods)
                tables.append(self._mark_lulls(table, times, names))
            tables += [
                _contrast(trait, self.did, periods).assign(lull=False)
                for trait in traits(self.log, self.could, self.steps)
                if not (self._may_restate(trait.column) and _restates(trait, self.did))
            ]
        if not tables:
            return pd.DataFrame(columns=[*COLUMNS, "step"])
        return _standing_out(pd.concat(tables, ignore_index=True), chance)

    def _may_restate(self, column: str) -> bool:
        """Nobody records an outcome in the column of people."""
        return column != RESOURCE or column in self.spelt_out

    def _mark_lulls(self, table: pd.DataFrame, times: pd.Series, names: pd.Series) -> pd.DataFrame:
        """A period is a lull only if it stays one should all its undecided cases break the rule."""
        pending = np.zeros(len(table), int)
        if self.undecided is not None:
            starts = times[self.could].groupby(names).min()
            period = np.maximum(starts.searchsorted(times[self.undecided], side="right") - 1, 0)
            pending = np.bincount(period, minlength=len(table))
        worst = (table["broken"] + pending) / (table["cases"] + pending)
        lull = _odds(worst) * _LEAST_ODDS <= _odds(table["share_elsewhere"])
        return table.assign(lull=lull & (worst < 1), timely=True, own_part=1.0)


def why(log: EventLog, rules: Sequence[Rule], cuts: Cuts) -> pd.DataFrame:
    """`rule` and `COLUMNS`, rule after rule. The guard against chance holds for all together."""
    tables = [
        Exposure.of_rule(log, rule, cuts).factors(CHANCE / len(rules)).assign(rule=str(rule))
        for rule in rules
    ]
    found = [table for table in tables if len(table)] or [pd.DataFrame(columns=["rule", *COLUMNS])]
    return pd.concat(found, ignore_index=True)[["rule", *COLUMNS]]


def sentence(row: Any) -> str:
    """A row of `factors` in words. It speaks of association, and blames nobody."""
    if row.factor == PERIOD:
        which = f"begun in {row.value}"
    else:
        at = f" at '{row.step}'" if row.step else ""
        which = f"where {column_name(row.factor)} is {row.value}{at}"
    return (
        f"Seen in {row.broken:,} of the {row.cases:,} cases {which} ({percent(row.share)}), "
        f"against {percent(row.share_elsewhere)} elsewhere."
    )


def _contrast(trait: Trait, did: Mask, periods: Integers) -> pd.DataFrame:
    """Each value's cases against the other cases that have the trait."""
    width, everyone = periods.max() + 1, trait.cases[run_starts(trait.cases)]
    cells = trait.values.codes.astype(np.int64) * width + periods[trait.cases]
    sizes, breaches = (
        np.bincount(among, minlength=len(trait.values.categories) * width).reshape(-1, width)
        for among in (cells, cells[did[trait.cases]])
    )
    seen = sizes.any(axis=1)
    table = pd.DataFrame({"cases": sizes[seen].sum(1), "broken": breaches[seen].sum(1)})
    others, others_broken = len(everyone) - table["cases"], did[everyone].sum() - table["broken"]
    excess = table["broken"] - table["cases"] * did[everyone].mean()
    total, broken = (np.bincount(periods[everyone], each, width) for each in (None, did[everyone]))
    own_excess, timely = _within_periods(sizes[seen], breaches[seen], total, broken)
    return table.assign(
        factor=trait.column,
        step=trait.step,
        value=trait.values.categories[seen].astype(str),
        share=table["broken"] / table["cases"],
        share_elsewhere=others_broken / others,
        others=others,
        others_broken=others_broken,
        timely=timely,
        own_part=(own_excess / excess).clip(0, 1),  # not due to when its cases began
    )


def _within_periods(
    size: Integers, broken: Integers, total: Integers, all_broken: Integers
) -> tuple[Floats, Mask]:
    """By value, the breaches beyond those of its periods, and whether they stand out.

    That is Mantel and Haenszel's test and odds ratio, from counts by value and period.
    """
    total = np.maximum(total, 1)
    usual, elsewhere = all_broken / total, all_broken - broken
    excess = (broken - size * usual).sum(1)
    variance = (size * usual * (1 - usual) * (total - size) / np.maximum(total - 1, 1)).sum(1)
    odds_for = (broken * (total - size - elsewhere) / total).sum(1)
    odds_against = ((size - broken) * elsewhere / total).sum(1)
    significant = excess > _LEAST_Z * np.sqrt(variance)
    return excess, significant & (odds_for >= _LEAST_ODDS * odds_against)


def _standing_out(table: pd.DataFrame, chance: float) -> pd.DataFrame:
    from scipy.stats import hypergeom  # half a second, which only this should cost

    level = chance / len(table)  # Bonferroni's correction
    high = _odds(table["share"]) >= _LEAST_ODDS * _odds(table["share_elsewhere"])
    table = table[(high & table["timely"] & (table["broken"] > 0)) | table["lull"]]
    size, broken = table["cases"], table["broken"]
    all_cases, all_broken = size + table["others"], broken + table["others_broken"]
    more = hypergeom.sf(broken - 1, all_cases, all_broken, size)  # Fisher's exact test
    fewer = hypergeom.cdf(broken, all_cases, all_broken, size)
    strength = fit(broken, size) + fit(table["others_broken"], table["others"])
    table = table.assign(strength=(strength - fit(all_broken, all_cases)) * table["own_part"] ** 2)
    table = table[np.where(table["lull"], fewer, more) < level]
    table = table.sort_values(["lull", "strength"], ascending=[True, False], kind="stable")
    table = table.drop_duplicates(["factor", "value"])
    few = (table.groupby("factor").cumcount() < _MOST_VALUES) | (table["factor"] == PERIOD)
    return table.loc[few, [*COLUMNS, "step"]].reset_index(drop=True)


def _odds(share: pd.Series) -> pd.Series:
    return share / (1 - share)


def _restates(trait: Trait, did: Mask) -> bool:
    """Whether the column all but gives the outcome, as a status or a count of days late does."""
    broken = did[trait.cases]
    if trait.numbers is None:
        breaking, keeping = (np.bincount(trait.values.codes, side) for side in (broken, ~broken))
        errors = np.minimum(breaking, keeping).sum()
    else:  # those of the best limit, with the breaches above it or below
        steps = pd.Series(np.where(broken, 1, -1)).groupby(trait.numbers).sum().cumsum()
        errors = min((~broken).sum() + steps.min(), broken.sum() - steps.max())
    return bool(errors <= _RESTATING * min(broken.sum(), (~broken).sum()))
