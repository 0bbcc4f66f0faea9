"""Waits and working times that are extremely long or short for their step."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from typing import Any, Self

import numpy as np
import pandas as pd

from nsad.detection.findings import findings_table, join_findings
from nsad.detection.perspectives.base import summed
from nsad.detection.perspectives.steps import Steps, gravest
from nsad.detection.perspectives.tails import FEWEST_CASES, fences_of
from nsad.detection.perspectives.time.limits import AmountsSoFar, Scale, SpanLimit
from nsad.detection.perspectives.time.spans import Routine, Span, Stopwatch, Waits, spans_of
from nsad.log.eventlog import TIMESTAMP, EventLog
from nsad.log.window import Cuts

_SAMPLED_CASES = 50_000  # enough for the fences; the evidence counts every case
_TRIFLE = 0.01  # of a usual case's length: delays shorter than this are all alike
_SILENCE_FACTOR = 2
_LONG_FACTOR, _SHORT_FACTOR = 3, 10  # short waits come by chance more easily


@dataclass(frozen=True)
class Time:
    routine: Routine
    limits: list[SpanLimit]  # those of one span together

    @classmethod
    def fit(cls, log: EventLog, amounts: Sequence[str]) -> Self:
        if TIMESTAMP not in log.events or not len(log):
            return cls(Routine([], [], []), [])
        steps = Steps(log)
        sample = steps.sample(_SAMPLED_CASES)
        watch, known = Stopwatch(steps, Routine.of(sample)), _amounts_so_far(steps, amounts)
        limits = []
        for span, fences in _fences(Stopwatch(sample, watch.routine), amounts).items():
            waits = watch.measure(span)
            limits += [SpanLimit.learn(*each, waits, known, steps) for each in fences]
        return cls(watch.routine, limits)

    def findings(self, log: EventLog, cuts: Cuts) -> pd.DataFrame:
        if TIMESTAMP not in log.events or not len(log):
            return findings_table()
        tables = [limit.findings(*measured) for limit, measured in self._measured(log)]
        if not (found := [table for table in tables if table is not None]):
            return findings_table()
        return gravest(_without_echoes(join_findings(found)))

    def recount(self, log: EventLog) -> Self:
        limits = [limit.recount(*measured) for limit, measured in self._measured(log)]
        return replace(self, limits=limits)

    @classmethod
    def total(cls, parts: Sequence[Self]) -> Self:
        limits = summed((part.limits for part in parts), "cases", "past_fence", "past_limit")
        return replace(parts[0], limits=limits)

    def _measured(
        self, log: EventLog
    ) -> Iterator[tuple[SpanLimit, tuple[Waits, AmountsSoFar, Steps]]]:
        steps = Steps(log)
        watch = Stopwatch(steps, self.routine)
        paces = (limit.scale.pace for limit in self.limits)
        known = _amounts_so_far(steps, sorted({pace.column for pace in paces if pace}))
        for span, limits in groupby(self.limits, lambda limit: limit.scale.span):
            waits = watch.measure(span)
            yield from ((limit, (waits, known, steps)) for limit in limits)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        limits = [SpanLimit.from_json(limit) for limit in saved["limits"]]
        return cls(Routine(**saved["routine"]), limits)


def _fences(watch: Stopwatch, amounts: Sequence[str]) -> dict[Span, list[tuple[Scale, float]]]:
    """For each span that enough cases have, the sides that are judged and the fence on each."""
    steps, trifle = watch.steps, _TRIFLE * watch.usual_case
    known = _amounts_so_far(steps, amounts)
    long, short = [], []
    for span in spans_of(steps):
        waits = watch.measure(span)
        if steps.count_cases(waits.later[waits.comparable]) >= FEWEST_CASES:
            scale = Scale.for_long(span, waits, known, trifle)
            long.append((scale, scale.sample(waits, known, steps)))
            if watch.may_be_rushed(span):
                short.append((Scale(span), Scale(span).sample(waits, known, steps)))
    ceiling = np.log(max(_SILENCE_FACTOR * watch.long_silence, 1))
    by_span = defaultdict(list)
    for side, factor in ((long, _LONG_FACTOR), (short, _SHORT_FACTOR)):
        fences = fences_of([sample for _, sample in side], steps.ordinary_cases, factor)
        for (scale, sample), fence in zip(side, fences, strict=True):
            if scale.long and not scale.pace:
                # However wild a step's tail, it ends somewhere beyond the longest usual silence.
                own = np.quantile(sample.values, 0.95) + np.log(_LONG_FACTOR)
                fence = min(fence, max(own, ceiling))
            by_span[scale.span].append((scale, fence))
    return by_span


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
