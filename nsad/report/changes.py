"""What changed between two runs on one log."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from nsad.declare.checking import check
from nsad.declare.rule import Rule
from nsad.detection.result import Result
from nsad.log.eventlog import EventLog, Mask


class FlagChanges(NamedTuple):
    """One boolean per case, in log order."""

    cleared: Mask
    newly_flagged: Mask


def flag_changes(before: Result, after: Result) -> FlagChanges:
    was, now = _flags(before), _flags(after)
    return FlagChanges(was & ~now, now & ~was)


def changes_per_rule(
    log: EventLog, rules: Sequence[Rule], before: Result, after: Result
) -> pd.DataFrame:
    """For each rule, what became of the cases that it covers and of those that violate it."""
    verdicts = check(log, rules)
    changes = flag_changes(before, after)
    cases = {
        "covered": verdicts.covered,
        "flagged_before": verdicts.covered & _flags(before),
        "cleared": verdicts.covered & changes.cleared,
        "still_flagged": verdicts.covered & _flags(after),
        "violated": verdicts.violated,
        "newly_flagged": verdicts.violated & changes.newly_flagged,
    }
    names = {"rule": [str(rule) for rule in rules], "sentence": [rule.sentence for rule in rules]}
    return pd.DataFrame(names | {name: marks.sum(axis=1) for name, marks in cases.items()})


def count_causes(findings: Result) -> pd.Series:
    """How many cases each cause flags, commonest first."""
    return findings.causes


def _flags(findings: Result) -> Mask:
    return findings.cases["flagged"].to_numpy(bool)
