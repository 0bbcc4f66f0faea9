"""From the network's errors to findings: which usual rules a doubted case breaks, and where."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from nsad.detection.findings import ATTRIBUTE, COLUMNS, UNEXPECTED
from nsad.detection.perspectives.flow.blame import Deviation, Naming, deviations
from nsad.detection.perspectives.flow.breaks import Case, UsualRules, cases_of
from nsad.detection.perspectives.flow.norms import Norms
from nsad.detection.perspectives.flow.wording import describe, describe_context
from nsad.detection.perspectives.values import (
    ValueNorms,
    describe_value,
    describe_value_in_context,
    value_names,
)
from nsad.log.eventlog import EventLog, Floats, Integers, Traces
from nsad.log.window import Cuts


class Finding(NamedTuple):
    cause: str
    kind: str
    position: int
    partner: int
    reason: str
    weight: float


@dataclass(frozen=True, eq=False)
class Explainer:
    """It needs no network, so a page can explain more cases when the threshold moves."""

    flow: Norms
    values: ValueNorms
    attributes: tuple[str, ...]  # of the errors' further columns
    naming: Naming = Naming()

    @classmethod
    def learn(cls, log: EventLog, attributes: Sequence[str]) -> "Explainer":
        return cls(Norms.learn(log), ValueNorms.learn(log, attributes), tuple(attributes))

    @cached_property
    def usual(self) -> UsualRules:
        return UsualRules(self.flow, self.naming.usual)

    @cached_property
    def habitual(self) -> UsualRules:
        return UsualRules(self.flow, self.naming.habitual)

    def findings(
        self, log: EventLog, cuts: Cuts, errors: Traces, threshold: float, indices: Integers
    ) -> pd.DataFrame:
        """At least one for each of these cases, gravest first. Its weight is the error at it.

        `errors` has a row for each event and one for the end.
        """
        values = [value_names(log, attribute) for attribute in self.attributes]
        known: dict[tuple[Case, bytes], list[Finding]] = {}
        rows = []
        for index, case in zip(indices.tolist(), cases_of(log, cuts, indices), strict=True):
            own: Floats = errors.values[errors.offsets[index] : errors.offsets[index + 1]]
            flow, near = own[:, 0], self.naming.near_largest
            limit = min(threshold, near * float(own.max()))
            odd = []
            for event, column in np.argwhere(own[:-1, 1:] > limit).tolist():
                codes, names = values[column]
                value = names[codes[log.traces.offsets[index] + event]]
                odd.append((event, self.attributes[column], value, float(own[event, column + 1])))
            found = list(self._of_values(case, odd))
            if (key := (case, flow.tobytes())) not in known:
                known[key] = self._of_flow(case, flow.tolist(), min(threshold, near * flow.max()))
            if flow.max() > limit:
                found = known[key] + found
            elif not found:  # a network that reads all columns together may doubt the wrong one
                found = [one for one in known[key] if one.weight > near * limit]
            found = found or [self._in_context(case, flow, odd)]
            rows += [(index, *one) for one in sorted(found, key=lambda one: -one.weight)]
        table = pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
        return table.drop_duplicates(["index", "cause"], ignore_index=True)

    def flow_causes(self, log: EventLog, cuts: Cuts, indices: Integers) -> set[str]:
        """Those that these cases would get if the network doubted all their steps."""
        return {
            str(one.named_by.rule)
            for case in set(cases_of(log, cuts, indices))
            for one in deviations(case, [1] * (len(case.steps) + 1), 0, self.usual, self.naming)
        }

    def _of_flow(self, case: Case, doubts: list[float], limit: float) -> list[Finding]:
        found = deviations(case, doubts, limit, self.usual, self.naming)
        found = found or deviations(case, doubts, limit, self.habitual, self.naming)[:1]
        return [self._finding(one) for one in found]

    def _finding(self, deviation: Deviation) -> Finding:
        named = deviation.named_by
        kind, reason = describe(deviation, self.flow)
        others = (
            {named.event, named.partner} - {deviation.event} if named.partner is not None else ()
        )
        partner = max((at + 1 for at in others if at is not None), default=0)
        return Finding(str(named.rule), kind, deviation.event + 1, partner, reason, deviation.doubt)

    def _of_values(self, case: Case, odd: list[tuple[int, str, str, float]]) -> Iterator[Finding]:
        for event, attribute, value, error in odd:
            step = case.steps[event]
            cases, among = self.values.having(attribute, step, value), self.flow.having(step)
            # Where other cases too have a value of their own, one more says nothing.
            settled = self.usual.holds(self.values.one_offs(attribute, step), among)
            if settled and self.usual.holds(cases, among):
                cause, reason = describe_value(attribute, step, value, cases, among)
                yield Finding(cause, ATTRIBUTE, event + 1, 0, reason, error)

    def _in_context(
        self, case: Case, flow: Floats, odd: list[tuple[int, str, str, float]]
    ) -> Finding:
        """The largest error, when counts of single steps, pairs and values find nothing rare."""
        event, attribute, value, error = max(odd, key=lambda one: one[-1], default=(0, "", "", 0))
        if error > flow.max():
            cause, reason = describe_value_in_context(attribute, case.steps[event], value)
            return Finding(cause, ATTRIBUTE, event + 1, 0, reason, error)
        event = int(np.argmax(flow))
        cause, reason = describe_context(case, event)
        return Finding(cause, UNEXPECTED, event + 1, 0, reason, float(flow[event]))
