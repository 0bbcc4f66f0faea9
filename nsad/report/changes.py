"""What changed between two runs on one log, and between one log and the next."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nsad.declare.checking import check
from nsad.declare.rule import Rule
from nsad.detection.result import Result
from nsad.log.eventlog import CASE, EventLog, Mask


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


def follow_up_cases(earlier: Result, later: Result) -> pd.DataFrame:
    """`case, status, reason` for the later log's cases that either log flags.

    A case that the later log no longer holds is left out: nothing shows that it was mended.
    """
    columns = [CASE, "flagged", "reason"]
    flagged_earlier = earlier.cases.loc[_flags(earlier), columns]
    both = later.cases[columns].merge(flagged_earlier, "left", CASE, suffixes=("", "_earlier"))
    was, now = both["flagged_earlier"].notna(), both["flagged"]
    both["status"] = _status(was, now)
    both["reason"] = both["reason"].where(now, both["reason_earlier"])
    return both.loc[was | now, [CASE, "status", "reason"]]


def follow_up_causes(earlier: Result, later: Result) -> pd.DataFrame:
    """`cause, status, earlier, later`: the flags per cause, which compares logs of other cases."""
    counts = pd.DataFrame({"earlier": count_causes(earlier), "later": count_causes(later)})
    counts = counts.fillna(0).astype(int).sort_values(["later", "earlier"], ascending=False)
    counts.insert(0, "status", _status(counts["earlier"] > 0, counts["later"] > 0))
    return counts.reset_index(names="cause")


def count_causes(findings: Result) -> pd.Series:
    """How many cases each cause flags, commonest first."""
    return findings.causes


def _flags(findings: Result) -> Mask:
    return findings.cases["flagged"].to_numpy(bool)


def _status(was: pd.Series, now: pd.Series) -> NDArray[np.str_]:
    return np.select([was & now, now], ["recurring", "new"], "resolved")
