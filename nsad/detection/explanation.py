"""From the network's errors to findings: which usual rules a doubted case breaks, and where."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from nsad.detection.findings import ATTRIBUTE, COLUMNS, UNEXPECTED
from nsad.detection.perspectives.flow.blame import Deviation, Naming, deviations
from nsad.detection.perspectives.flow.breaks import NEGLIGIBLE_SHARE, Case, UsualRules, cases_of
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


class Value(NamedTuple):
    event: int
    step: str
    attribute: str
    value: str
    error: float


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

    @cached_property
    def _flow_naming(self) -> Naming:
        """Where many cases have a step that few others have, that is no news."""
        cases = np.array([self.flow.having(step) for step in self.flow.steps["step"]])
        commonplace = cases[cases <= self.naming.few].sum() > self.naming.habitual * self.flow.cases
        return replace(self.naming, few=0) if commonplace else self.naming

    def findings(
        self, log: EventLog, cuts: Cuts, errors: Traces, threshold: float, indices: Integers
    ) -> pd.DataFrame:
        """At least one for each of these cases, gravest first. Its weight is the error at it.

        `errors` has a row for each event and one for the end.
        """
        values = [value_names(log, attribute) for attribute in self.attributes]
        of_flow, rows = cache(self._of_flow), []
        for index, case in zip(indices.tolist(), cases_of(log, cuts, indices), strict=True):
            own: Floats = errors.values[errors.offsets[index] : errors.offsets[index + 1]]
            first, flow, largest = log.traces.offsets[index], tuple(own[:, 0].tolist()), own.max()
            given = [
                Value(event, step, attribute, names[codes[first + event]], error)
                for attribute, (codes, names), column in zip(
                    self.attributes, values, own.T[1:].tolist(), strict=True
                )
                for event, (step, error) in enumerate(zip(case.steps, column, strict=False))
            ]
            limit = min(threshold, self.naming.near_largest * largest)
            found = [
                *(self._of_value(one, largest) for one in given if self._is_glaring(one)),
                *of_flow(case, flow, limit, self.usual),
                *(self._of_value(one, one.error) for one in given if self._is_odd(one, limit)),
            ] or [self._last_resort(case, flow, given, of_flow)]
            rows += [(index, *one) for one in sorted(found, key=lambda one: -one.weight)]
        table = pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
        return table.drop_duplicates(["index", "cause"], ignore_index=True)

    def flow_causes(self, log: EventLog, cuts: Cuts, indices: Integers) -> set[str]:
        """Those that these cases would get if the network doubted all their steps."""
        return {
            str(one.named_by.rule)
            for case in set(cases_of(log, cuts, indices))
            for one in deviations(
                case, [1] * (len(case.steps) + 1), 0, self.usual, self._flow_naming
            )
        }

    def _of_flow(
        self, case: Case, doubts: tuple[float, ...], limit: float, rules: UsualRules
    ) -> list[Finding]:
        oddest = doubts.index(max(doubts))
        place = f"'{case.step(oddest)}' (event {oddest + 1})" if case.step(oddest) else "its end"
        found = deviations(case, doubts, limit, rules, self._flow_naming)
        return [self._finding(one, place) for one in found]

    def _finding(self, deviation: Deviation, oddest_place: str) -> Finding:
        named = deviation.named_by
        kind, reason = describe(deviation, self.flow)
        if not self.usual.holds(named.broken, named.expected):
            reason += (
                f" The case's other steps make it unusual here, most of all at {oddest_place}."
            )
        others = (
            {named.event, named.partner} - {deviation.event} if named.partner is not None else ()
        )
        partner = max((at + 1 for at in others if at is not None), default=0)
        return Finding(str(named.rule), kind, deviation.event + 1, partner, reason, deviation.doubt)

    def _is_odd(self, one: Value, limit: float) -> bool:
        if one.error <= limit:
            return False
        among = self.flow.having(one.step)
        # At a rare step where other cases too have a value of their own, one more says nothing.
        settled = among > self.naming.few or self.values.one_offs(one.attribute, one.step) <= 1
        return settled and self.usual.holds(self._having(one), among)

    def _is_glaring(self, one: Value) -> bool:
        """A value that many cases have, but hardly ever at this step, as for a system account."""
        share = self._widest_share.get((one.attribute, one.value), 0)
        return max(self._having(one), 1) <= NEGLIGIBLE_SHARE * share * self.flow.having(one.step)

    def _having(self, one: Value) -> int:
        return self.values.having(one.attribute, one.step, one.value)

    @cached_property
    def _widest_share(self) -> dict[tuple[str, str], float]:
        cases = self.values.counts.groupby(["attribute", "value"])["cases"].max()
        return (cases / self.flow.cases).to_dict()

    def _of_value(self, one: Value, weight: float) -> Finding:
        cases, among = self._having(one), self.flow.having(one.step)
        if cases > self.naming.usual * among + 1:
            cause, reason = describe_value_in_context(one.attribute, one.step, one.value)
        else:
            cause, reason = describe_value(one.attribute, one.step, one.value, cases, among)
            if cases > self.values.median(one.attribute, one.step):
                reason += " Most others there are rarer: the rest of the case makes it unusual."
        return Finding(cause, ATTRIBUTE, one.event + 1, 0, reason, float(weight))

    def _last_resort(
        self,
        case: Case,
        flow: tuple[float, ...],
        given: list[Value],
        of_flow: Callable[..., list[Finding]],
    ) -> Finding:
        """For a flag that no firm rule at the largest errors accounts for."""
        value = max(given, key=lambda one: one.error, default=None)
        limit = self.naming.near_largest * max(flow)
        if value and self.naming.near_largest * value.error > max(flow):
            return self._of_value(value, value.error)
        found = of_flow(case, flow, limit / 4, self.usual) or of_flow(
            case, flow, limit, self.habitual
        )
        if found:
            return found[0]
        event = flow.index(max(flow))
        cause, reason = describe_context(case, event)
        return Finding(cause, UNEXPECTED, event + 1, 0, reason, flow[event])
