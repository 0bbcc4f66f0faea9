"""Waits and working times that are extremely long or short for their step."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from typing import Any, Self

import numpy as np
import pandas as pd

from nsad.detection.findings import findings_table, join_findings
from nsad.detection.perspectives.clock import moments_of
from nsad.detection.perspectives.spans import Routine, Stopwatch, repeated_steps, spans_of
from nsad.detection.perspectives.steps import Steps, gravest
from nsad.detection.perspectives.tails import FEWEST_CASES, fences_of
from nsad.detection.perspectives.time_limits import AmountsSoFar, Scale, SpanLimit
from nsad.log.boundaries import Cuts
from nsad.log.eventlog import TIMESTAMP, EventLog

_TRIFLE = 0.01  # of a usual case's length: delays shorter than this are all alike
_LONG_FACTOR, _SHORT_FACTOR = 3, 6  # short waits come by chance more easily


@dataclass(frozen=True)
class Time:
    routine: Routine
    limits: list[SpanLimit]  # those of one span together

    @classmethod
    def fit(cls, log: EventLog, amounts: Sequence[str]) -> Self:
        if TIMESTAMP not in log.events or not len(log):
            return cls(Routine([], [], []), [])
        steps, ends, offsets = Steps(log), moments_of(log)[1], log.traces.offsets
        watch = Stopwatch(steps, Routine.of(steps))
        known, repeated = _amounts_so_far(steps, amounts), repeated_steps(steps)
        lengths = ends.instants[offsets[1:] - 1] - ends.instants[offsets[:-1]]
        trifle = _TRIFLE * float(np.median(lengths))
        judged = {
            span: waits
            for span, waits in ((span, watch.measure(span)) for span in spans_of(steps))
            if steps.count_cases(waits.later[waits.comparable]) >= FEWEST_CASES
        }
        long = [Scale.for_long(span, waits, known, trifle) for span, waits in judged.items()]
        short = [
            Scale(span)
            for span in judged
            if span.how == "work" or not repeated & {span.first, span.second}
        ]
        limits = []
        for scales, factor in ((long, _LONG_FACTOR), (short, _SHORT_FACTOR)):
            samples = [scale.sample(judged[scale.span], known, steps) for scale in scales]
            fences = fences_of(samples, steps.ordinary_cases, factor)
            limits += [
                SpanLimit.learn(scale, fence, judged[scale.span], known, steps)
                for scale, fence in zip(scales, fences, strict=True)
            ]
        order = {span: at for at, span in enumerate(judged)}
        limits.sort(key=lambda limit: order[limit.scale.span])
        return cls(watch.routine, limits)

    def findings(self, log: EventLog, cuts: Cuts) -> pd.DataFrame:
        if TIMESTAMP not in log.events or not len(log):
            return findings_table()
        steps = Steps(log)
        watch = Stopwatch(steps, self.routine)
        paces = (limit.scale.pace for limit in self.limits)
        known = _amounts_so_far(steps, sorted({pace.column for pace in paces if pace}))
        tables = []
        for span, limits in groupby(self.limits, lambda limit: limit.scale.span):
            waits = watch.measure(span)
            tables += [limit.findings(waits, known, steps) for limit in limits]
        if not (found := [table for table in tables if table is not None]):
            return findings_table()
        return gravest(_without_echoes(join_findings(found)))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        limits = [SpanLimit.from_json(limit) for limit in saved["limits"]]
        return cls(Routine(**saved["routine"]), limits)


def _amounts_so_far(steps: Steps, columns: Sequence[str]) -> AmountsSoFar:
    return {column: steps.so_far(steps.numbers(column)) for column in columns}


def _without_echoes(found: pd.DataFrame) -> pd.DataFrame:
    """One delay shows in every span that covers it. It is named once, where it ends."""
    kept = []
    for _, side in found.groupby("long"):
        side = side.drop_duplicates(["row", "work"])
        ends = np.sort(side["row"])
        within = np.searchsorted(ends, side["row"]) - np.searchsorted(ends, side["since"], "right")
        kept.append(side[within <= 0])
    return pd.concat(kept)
