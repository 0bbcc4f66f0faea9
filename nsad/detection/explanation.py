"""A kind, a position and a sentence for each case, in the log's own words."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from nsad.declare.rule import Rule
from nsad.detection.deviations import MISSING, REPEATED, UNEXPECTED, Deviation, nearest_normal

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
        fault, place = self._fault_and_place(trace, main)
        verb = "is" if len(set(main.steps)) == 1 else "are"
        reason = f"{self._quote(main.steps)} {verb} {fault}{place}."
        cause = f"{self._quote(main.steps[0])} is {fault}"
        return Explanation(main.kind, main.index + 1, reason, cause)

    def _fault_and_place(self, trace: str, deviation: Deviation) -> tuple[str, str]:
        index, gap = deviation.index, deviation.belongs_at
        if deviation.kind == MISSING:
            last = index == len(trace)
            return "missing", " at the end" if last else self._beside("before", trace, index)
        if gap is not None and gap > index:
            return "too early", "," + self._beside("before", trace, gap - 1)
        if gap is not None:
            return "too late", "," + self._beside("after", trace, gap)
        if deviation.kind == REPEATED:
            at_once = trace[index - 1] in deviation.steps
            return "repeated", "" if at_once else self._after(trace, index)
        return "unexpected", self._after(trace, index)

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
