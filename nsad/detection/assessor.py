"""From the errors of every row to one explained line for each case."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from nsad.declare.checking import Conformance
from nsad.detection import explanation
from nsad.detection.assessment import ALREADY_BEGUN, STILL_RUNNING
from nsad.detection.deviations import ORDER
from nsad.detection.explanation import Explainer, Explanation
from nsad.log.boundaries import Cuts, tied_with_previous
from nsad.log.eventlog import CASE, EventLog, Floats, Integers, Mask, Traces


class Assessor:
    """Collects explanations. A later one replaces an earlier one for the same case."""

    def __init__(self, log: EventLog, cuts: Cuts, normal_traces: Sequence[Sequence[str]]) -> None:
        self._log, self._cuts, self._normal_traces = log, cuts, normal_traces
        self._explanations: list[Explanation] = []
        self._of_case = np.zeros(len(log), int)
        self._nearest = np.zeros(len(log), np.int32)
        self._deviates = np.zeros(len(log), bool)
        self._certain = np.zeros(len(log), bool)

    def explain_flow(self, doubted: Integers) -> None:
        """`doubted` is, for each case, the index of the event with the largest error."""
        log, cuts = self._log, self._cuts
        explainer = Explainer(log.activities, self._normal_traces)
        keys = (log.traces.variants.of_case, doubted, cuts.already_begun, cuts.still_running)
        examples, group = _distinct(*keys)
        explanations, nearest, deviates, spans = [], [], [], []
        for case in examples:
            trace = "".join(map(chr, log.traces[case].tolist()))
            index, found = explainer.nearest(
                trace, cuts.already_begun[case], cuts.still_running[case]
            )
            explanations.append(explainer.flow(trace, found, int(doubted[case])))
            nearest.append(index)
            deviates.append(bool(found))
            only_moves = all(one.kind == ORDER for one in found)
            spans.append([one.span for one in found] if only_moves else [])
        self._nearest[:], self._deviates[:] = np.take(nearest, group), np.take(deviates, group)
        self._record(np.arange(len(log)), explanations, group)
        self._note_ties(np.flatnonzero(np.take(list(map(bool, spans)), group)), spans, group)

    def explain_values(
        self, errors: Floats, attributes: Sequence[str], flow_is_sound: Mask
    ) -> None:
        """`errors` is by event and attribute. It explains the cases whose flow does not."""
        log = self._log
        cases = np.flatnonzero(flow_is_sound)
        indices = first_largest(Traces(errors.max(1), log.traces.offsets))[cases]
        rows = log.traces.offsets[cases] + indices
        columns = errors[rows].argmax(1)
        for column, attribute in enumerate(attributes):
            here = columns == column
            codes, values = pd.factorize(log.events[attribute].iloc[rows[here]])
            steps, positions = log.traces.values[rows[here]], indices[here] + 1
            examples, group = _distinct(steps, codes, positions)
            names = [*map(str, values), None]
            explanations = [
                explanation.wrong_value(
                    log.activities[steps[at]], attribute, names[codes[at]], positions[at]
                )
                for at in examples
            ]
            self._record(cases[here], explanations, group)

    def flag_unknown(self, known_activities: Sequence[str]) -> None:
        log = self._log
        rows = np.flatnonzero(~pd.Index(log.activities).isin(known_activities)[log.traces.values])
        cases, firsts = np.unique(log.traces.owners[rows], return_index=True)
        steps, positions = (
            log.traces.values[rows[firsts]],
            rows[firsts] - log.traces.offsets[cases] + 1,
        )
        examples, group = _distinct(steps, positions)
        explanations = [
            explanation.unknown_activity(log.activities[steps[at]], positions[at])
            for at in examples
        ]
        self._record(cases, explanations, group)
        self._certain[cases] = True

    def flag_violations(self, verdicts: Conformance, violated: Mask) -> None:
        cases = np.flatnonzero(violated.any(0))
        broken = violated[:, cases]
        examples, group = _distinct(self._log.traces.variants.of_case[cases], *broken)
        explanations = []
        for case in cases[examples]:
            rules = np.flatnonzero(violated[:, case])
            position = verdicts.positions[rules[0], case]
            explanations.append(
                explanation.broken_rules([verdicts.rules[at] for at in rules], position)
            )
        self._record(cases, explanations, group)
        self._certain[cases] = True

    @property
    def deviates(self) -> Mask:
        """The cases whose steps are not those of a normal trace."""
        return self._deviates

    def table(self, scores: Floats) -> pd.DataFrame:
        texts = pd.DataFrame(self._explanations).astype("category").astype({"position": np.int32})
        cut = np.where(self._cuts.still_running, 1, 2 * self._cuts.already_begun)
        return pd.DataFrame(
            {
                CASE: self._log.case_ids,
                "score": scores.astype(float),
                **texts.take(self._of_case).reset_index(drop=True),
                "cut": pd.Index(["", STILL_RUNNING, ALREADY_BEGUN]).take(cut),
                "certain": self._certain,
                "nearest": self._nearest,
            }
        )

    def _record(self, cases: Integers, explanations: list[Explanation], group: Integers) -> None:
        self._of_case[cases] = len(self._explanations) + group
        self._explanations += explanations

    def _note_ties(self, cases: Integers, spans: list[list[range]], group: Integers) -> None:
        tied = Traces(tied_with_previous(self._log), self._log.traces.offsets)
        cases = cases[
            [all(tied[case][span[1:]].all() for span in spans[group[case]]) for case in cases]
        ]
        distinct, inverse = np.unique(self._of_case[cases], return_inverse=True)
        plain = [self._explanations[index] for index in distinct]
        noted = [one._replace(reason=one.reason + explanation.TIED_TIMES) for one in plain]
        self._record(cases, noted, inverse)


def first_largest(errors: Traces) -> Integers:
    """For each case, the index within it of its largest error."""
    largest = np.maximum.reduceat(errors.values, errors.offsets[:-1])
    rows = np.flatnonzero(errors.values == np.repeat(largest, errors.lengths))
    return rows[np.searchsorted(rows, errors.offsets[:-1])] - errors.offsets[:-1]


def _distinct(*keys: Integers | Mask) -> tuple[Integers, Integers]:
    """The first index of each combination of keys, and the combination at each index."""
    group = pd.DataFrame(dict(enumerate(keys))).groupby(list(range(len(keys)))).ngroup().to_numpy()
    return np.unique(group, return_index=True)[1], group
