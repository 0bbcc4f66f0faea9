"""A kind, a position and a sentence for each case, in the log's own words."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from nsad.declare.rule import Rule
from nsad.detection.deviations import (
    MISSING,
    ORDER,
    REPEATED,
    UNEXPECTED,
    Deviation,
    nearest_normal,
)

ATTRIBUTE, RULE = "attribute", "rule"
TIED_TIMES = " These events have the same time, so the flag rests only on their order in the file."
NEAR = 3  # events between the network's doubt and a deviation that can be its cause
MOST_NAMES = 3


class Explanation(NamedTuple):
    kind: str
    position: int
    reason: str
    cause: str  # the reason without this case's particulars, for grouping


class Explainer:
    """Explains traces of codes into `activities` by their distance from normal traces."""

    def __init__(self, activities: Sequence[str], normal: Sequence[Sequence[str]]) -> None:
        self._names = list(dict.fromkeys([*activities, *(name for one in normal for name in one)]))
        letters = {name: chr(code) for code, name in enumerate(self._names)}
        spelled = ["".join(letters[name] for name in one) for one in normal]
        self.nearest = cache(lambda trace, *cuts: nearest_normal(trace, spelled, *cuts))

    def flow(self, trace: str, deviations: Sequence[Deviation], doubted: int) -> Explanation:
        """The deviation closest to the event at index `doubted`."""
        main = min(
            deviations,
            key=lambda one: (one.distance_to(doubted), one.kind == MISSING),
            default=None,
        )
        if main is None or (len(deviations) > 2 and main.distance_to(doubted) > NEAR):
            return self._unusual_step(trace, doubted)
        names = self._quote(main.steps)
        verb = "is" if len(set(main.steps)) == 1 else "are"
        if main.kind == MISSING:
            cause = f"{names} {verb} missing"
            place = (
                " at the end"
                if main.index == len(trace)
                else self._beside("before", trace, main.index)
            )
        elif main.kind == ORDER:
            assert main.belongs_at is not None
            early = main.belongs_at > main.index
            cause = f"{names} {verb} too {'early' if early else 'late'}"
            passed = main.belongs_at - 1 if early else main.belongs_at
            place = "," + self._beside("before" if early else "after", trace, passed)
        else:
            cause = f"{names} {verb} {'repeated' if main.kind == REPEATED else 'unexpected'}"
            itself = trace[main.index - 1] in main.steps and main.kind == REPEATED
            place = "" if itself else self._after(trace, main.index)
        return Explanation(main.kind, main.index + 1, f"{cause}{place}.", cause)

    def _unusual_step(self, trace: str, index: int) -> Explanation:
        if index >= len(trace):
            cause = f"The case stops after {self._quote(trace[-1])}"
            return Explanation(MISSING, len(trace) + 1, f"{cause}, which is unusual.", cause)
        cause = f"{self._quote(trace[index])} is unexpected"
        return Explanation(UNEXPECTED, index + 1, f"{cause}{self._after(trace, index)}.", cause)

    def _after(self, trace: str, index: int) -> str:
        return self._beside("after", trace, index - 1) if index else " at the start"

    def _beside(self, side: str, trace: str, index: int) -> str:
        return f" {side} {self._quote(trace[index])}"

    def _quote(self, steps: str) -> str:
        names = [f"'{self._names[ord(step)]}'" for step in dict.fromkeys(steps)]
        if len(names) > MOST_NAMES:
            names[MOST_NAMES - 1 :] = [f"{len(names) - MOST_NAMES + 1} more steps"]
        return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def wrong_value(activity: str, attribute: str, value: str | None, position: int) -> Explanation:
    cause = f"'{activity}' has an unusual {attribute}"
    reason = f"'{activity}' has no {attribute}." if value is None else f"{cause}: '{value}'."
    return Explanation(ATTRIBUTE, position, reason, cause)


def unknown_activity(activity: str, position: int) -> Explanation:
    cause = f"'{activity}' is an unknown activity"
    return Explanation(UNEXPECTED, position, f"{cause}: the model never saw it.", cause)


def broken_rules(rules: Sequence[Rule], position: int) -> Explanation:
    cause = f"Breaks the rule {rules[0]}"
    others = "".join(f" Also breaks {rule}." for rule in rules[1:])
    return Explanation(RULE, position, f"{cause}: {rules[0].sentence}{others}", cause)
