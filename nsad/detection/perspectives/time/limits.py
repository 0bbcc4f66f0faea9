"""The limit on one side of one span: how it is learnt, and the findings that pass it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from nsad.detection.findings import TIME
from nsad.detection.perspectives.steps import Steps, in_cases
from nsad.detection.perspectives.tails import Sample, round_limit
from nsad.detection.perspectives.time.clock import DAY, duration
from nsad.detection.perspectives.time.pace import Pace, pace_of
from nsad.detection.perspectives.time.spans import ROUND_TIMES, Span, Waits
from nsad.log.eventlog import Floats, Mask

_INSTANT = 5  # seconds: quicker steps are all alike
_MOST_BREACHES = 0.05  # of a span's cases: a limit that more pass is no rule
_COUNTED = {  # the cases that have a span, by its kind
    "since": "that have both steps in this order",
    "right before": "that go straight from the one step to the other",
    "work": "in which this work is timed",
}

AmountsSoFar = Mapping[str, Floats]  # by column: for each event, the latest value in its case


@dataclass(frozen=True)
class Scale:
    """Turns the waits of one span into logarithms whose high side is the odd one."""

    span: Span
    long: bool = False
    trifle: float = _INSTANT  # shorter times count as this long
    pace: Pace | None = None

    @classmethod
    def for_long(cls, span: Span, waits: Waits, amounts: AmountsSoFar, trifle: float) -> Self:
        trifle, kept = max(trifle, float(np.median(waits.grain))), waits.comparable
        before = {column: values[waits.earlier[kept]] for column, values in amounts.items()}
        return cls(span, True, trifle, pace_of(np.log(waits.working[kept].clip(trifle)), before))

    def values(self, waits: Waits, amounts: AmountsSoFar, doubt: Floats | float = 0) -> Floats:
        """Time off never counts against a case, nor do the seconds of `doubt`."""
        if not self.long:
            return -np.log(np.maximum(waits.elapsed + doubt, self.trifle))
        values = np.log(np.maximum(waits.working - doubt, self.trifle))
        if self.pace:
            values -= self.pace.shift(amounts[self.pace.column][waits.earlier])
        return values

    def sample(self, waits: Waits, amounts: AmountsSoFar, steps: Steps) -> Sample:
        kept = waits.comparable
        return Sample(self.values(waits, amounts)[kept], steps.owners[waits.later[kept]])

    def excess(self, waits: Waits, amounts: AmountsSoFar, fence: float) -> Floats:
        return np.where(waits.comparable, self.values(waits, amounts, waits.grain) - fence, 0)

    def breaks(self, waits: Waits, limit: float) -> Mask:
        return waits.by_rule(limit) > limit if self.long else waits.by_rule(limit) <= limit


@dataclass(frozen=True)
class SpanLimit:
    """A finding needs the fence passed. The round limit only names its cause."""

    scale: Scale
    fence: float
    limit: float
    usual: float
    cases: int = 0
    past_fence: int = 0
    past_limit: int = 0

    @classmethod
    def learn(
        cls, scale: Scale, fence: float, waits: Waits, amounts: AmountsSoFar, steps: Steps
    ) -> Self:
        extreme = scale.excess(waits, amounts, fence) > 0
        rounds = ROUND_TIMES[np.median(waits.grain) <= ROUND_TIMES]
        seconds = np.exp(fence if scale.long else -fence)
        limit = round_limit(rounds, seconds, waits.by_rule()[~extreme], scale.long)
        usual = float(np.median(waits.elapsed))
        return cls(scale, fence, limit, usual).recount(waits, amounts, steps)

    def recount(self, waits: Waits, amounts: AmountsSoFar, steps: Steps) -> Self:
        extreme = self.scale.excess(waits, amounts, self.fence) > 0
        return replace(
            self,
            cases=steps.count_cases(waits.later),
            past_fence=steps.count_cases(waits.later[extreme]),
            past_limit=steps.count_cases(waits.later[self.scale.breaks(waits, self.limit)]),
        )

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        scale = saved["scale"]
        parts = {"span": Span(**scale["span"]), "pace": scale["pace"] and Pace(**scale["pace"])}
        return replace(cls(**saved), scale=Scale(**scale | parts))

    def findings(self, waits: Waits, amounts: AmountsSoFar, steps: Steps) -> pd.DataFrame | None:
        span, long = self.scale.span, self.scale.long
        excess = self.scale.excess(waits, amounts, self.fence)
        is_rule = self.past_limit <= _MOST_BREACHES * self.cases
        if not (found := excess > 0).any() or not (long or is_rule):
            return None
        by_rule = self.scale.breaks(waits, self.limit)[found] & is_rule
        causes = np.where(by_rule, str(span.rule(long, self.limit)), span.name(long))
        timed_start = steps.log.start_times is not None
        reasons = [
            f"{self._fact(seconds, grain, timed_start)} {self._evidence(named)}"
            for seconds, grain, named in zip(
                waits.elapsed[found], waits.grain[found], by_rule, strict=True
            )
        ]
        rows, partners = waits.later[found], waits.earlier[found]
        table = steps.findings(TIME, rows, partners, causes.tolist(), reasons, excess[found])
        return table.assign(long=long, row=rows, since=partners, work=span.how == "work")

    def _fact(self, seconds: float, grain: float, timed_start: bool) -> str:
        span = self.scale.span
        if grain == DAY:
            seconds = round(seconds / DAY) * DAY
        length = duration(seconds) if self.scale.long else f"only {duration(seconds)}"
        if span.how == "work":
            return f"Work on '{span.second}' took {length}."
        when = f"{length} after" if seconds else "with no wait after"
        return f"'{span.second}' {'began' if timed_start else 'came'} {when} '{span.first}'."

    def _evidence(self, by_rule: bool) -> str:
        if by_rule:
            odd = f"{'over' if self.scale.long else 'within'} {duration(self.limit)}"
        else:
            given = f" for its {self.scale.pace.column}" if self.scale.pace else ""
            odd = f"extremely {'long' if self.scale.long else 'short'}{given}"
        share = in_cases(self.past_limit if by_rule else self.past_fence, self.cases)
        counted = _COUNTED[self.scale.span.how]
        return f"The usual time is {duration(self.usual)}, and it is {odd} in {share} {counted}."
