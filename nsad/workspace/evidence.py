"""What an expert looks at before a tick: a log's rules, and the cases behind each."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from nsad.declare.checking import check
from nsad.declare.mining.grouping import Behaviour, behaviours
from nsad.declare.mining.rule_table import mine
from nsad.declare.rule import Rule
from nsad.feedback.decisions import Tick
from nsad.log.eventlog import EventLog, Integers, Mask
from nsad.workspace.outcome import Outcome

mined = lru_cache(maxsize=8)(mine)


@lru_cache(maxsize=16)
def ranked_behaviours(
    log: EventLog, max_support: float, min_confidence: float, baseline: Outcome | None
) -> list[Behaviour]:
    """Ranked by the flags before any tick, so that fine-tuning does not shuffle the cards."""
    return behaviours(log, max_support, min_confidence, baseline.flagged if baseline else None)


@dataclass(frozen=True, eq=False)
class Coverage:
    covered: Mask
    violating: Mask
    fulfilled: int


@lru_cache(maxsize=64)
def coverage(log: EventLog, rule: Rule) -> Coverage:
    verdicts = check(log, [rule])
    return Coverage(verdicts.covered[0], verdicts.violated[0], verdicts.fulfilled.sum())


def other_problems(outcome: Outcome, rule: Rule) -> Mask:
    """The cases that follow the rule, but have a finding that a tick would not close."""
    return outcome.forecast(Tick(rule)).flagged & outcome.resolver.covered(rule)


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
