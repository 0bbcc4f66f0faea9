"""What an expert looks at before a tick: a log's rules, and the cases behind each."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from nsad.declare.checking import check
from nsad.declare.grouping import Behaviour, behaviours
from nsad.declare.mining import mine
from nsad.declare.rule import Rule
from nsad.log.eventlog import EventLog, Integers
from nsad.workspace.outcome import Mask, Outcome

_ORDINARY_SHARE = 0.02
_SHARED_BY = 0.25

mined = lru_cache(maxsize=8)(mine)


@lru_cache(maxsize=16)
def ranked_behaviours(
    log: EventLog, max_support: float, min_confidence: float, untaught: Outcome | None
) -> list[Behaviour]:
    """Ranked by the flags before any tick, so that fine-tuning does not shuffle the cards."""
    return behaviours(log, max_support, min_confidence, untaught.flagged if untaught else None)


@dataclass(frozen=True, eq=False)
class Coverage:
    covered: Mask
    violating: Mask
    odd: Mask  # covered, but with a step that the other covered cases do not explain
    fulfilled: int


@lru_cache(maxsize=64)
def coverage(log: EventLog, rule: Rule) -> Coverage:
    verdicts = check(log, [rule])
    covered = verdicts.covered[0]
    return Coverage(covered, verdicts.violated[0], _odd(log, covered), verdicts.fulfilled.sum())


def _odd(log: EventLog, covered: Mask) -> Mask:
    variants = log.traces.variants
    traces = variants.traces
    steps = pd.DataFrame(
        {
            "source": np.insert(traces.values, traces.offsets[:-1], -1),
            "target": np.insert(traces.values, traces.offsets[1:], -1),
            "variant": np.repeat(np.arange(len(traces)), traces.lengths + 1),
        }
    ).drop_duplicates()
    steps["all"] = variants.counts[steps["variant"]]
    steps["covered"] = np.bincount(variants.of_case, covered)[steps["variant"]]
    seen = steps.groupby(["source", "target"])[["all", "covered"]].transform("sum")
    odd = (seen["all"] < _ORDINARY_SHARE * len(log)) & (
        seen["covered"] < _SHARED_BY * covered.sum()
    )
    return covered & np.isin(variants.of_case, steps.loc[odd, "variant"])


def typical_cases(log: EventLog, cases: Integers) -> list[tuple[int, int]]:
    """One case of each variant among these, with how many are like it; commonest first."""
    variants = log.traces.variants.of_case[cases]
    _, firsts, counts = np.unique(variants, return_index=True, return_counts=True)
    order = np.lexsort([log.traces.lengths[cases[firsts]], -counts])
    return list(zip(cases[firsts[order]].tolist(), counts[order].tolist(), strict=True))


def search_rules(
    rules: pd.DataFrame, activity: str | None, templates: Collection[str]
) -> pd.DataFrame:
    if activity:
        rules = rules[rules["sentence"].str.contains(f"'{activity}'", regex=False)]
    if templates:
        rules = rules[rules["rule"].str.match(rf"(?:{'|'.join(templates)})\d*\[")]
    return rules
