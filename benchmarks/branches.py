"""Makes a rare path out of one branch of a labelled log."""

from dataclasses import dataclass

import numpy as np
from harness import anomalous

from nsad.declare.checking import check
from nsad.declare.rule import Rule
from nsad.evaluation.injection import LabelledLog
from nsad.log.eventlog import EventLog, Integers, Mask


@dataclass(frozen=True)
class Branch:
    activity: str
    follower: str  # the last step that (nearly) always comes after it
    cases: Mask  # those that have the activity, normal or not

    @property
    def rule(self) -> Rule:
        return Rule("Response", (self.activity, self.follower))


def holding(log: EventLog, activity: str) -> Mask:
    return check(log, [Rule("Existence", (activity,))]).fulfilled[0]


def pick_branch(labelled: LabelledLog, least_cases: int, rng: np.random.Generator) -> Branch:
    """At random, among those with enough normal cases and at most half of them all."""
    log, normal = labelled.log, ~anomalous(labelled)
    for activity in rng.permutation(log.activities).tolist():
        cases = holding(log, activity)
        sound = np.flatnonzero(cases & normal)
        fits = least_cases <= len(sound) <= 0.55 * normal.sum()
        if fits and (follower := _follower(log, sound, activity)):
            return Branch(activity, follower, cases)
    raise ValueError(f"No branch has {least_cases} normal cases and a step that always follows.")


def _follower(log: EventLog, cases: Integers, activity: str) -> str | None:
    traces = [log.trace(case) for case in cases]
    endings = [trace[trace.index(activity) + 1 :] for trace in traces]
    for step in reversed(max(endings, key=endings.count)):
        if step != activity and np.mean([step in ending for ending in endings]) >= 0.95:
            return step
    return None
