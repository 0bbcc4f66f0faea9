"""Names the causes that a new tick allows, from its cases in all the parts.

A tick with many cases in the random sample is judged there, by the sample's own counts. The cases
of any other are fetched to join the sample, and judged by the counts of the whole log.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from nsad.declare.checking import RARE_SHARE, check
from nsad.declare.rule import Rule
from nsad.detection.detector import Detector
from nsad.detection.explanation import Explainer
from nsad.detection.resolution import Resolver
from nsad.distributed.cluster import Spread
from nsad.distributed.parts import Part
from nsad.distributed.sampling import Sample
from nsad.distributed.survey import Survey
from nsad.feedback.decisions import Register
from nsad.log.eventlog import EventLog
from nsad.log.window import Window

MANY_CASES = 100
_MOST_FETCHED = 0.8 * RARE_SHARE  # of the sample, so that a rare path is still rare in it


@dataclass(frozen=True, eq=False)
class TickedCases:
    log: EventLog
    sampled: frozenset[Rule]  # the ticks of which it has a random share

    @classmethod
    def fetch(
        cls,
        register: Register,
        parts: Spread[Part],
        survey: Survey,
        sample: Sample,
        also: Collection[str] = (),
    ) -> "TickedCases":
        rules, ids, sampled = new_ticks(register), list(also), set()
        if rules and sample.share < 1:
            most = int(_MOST_FETCHED * sample.share * survey.cases / len(parts)) + 1
            covering = partial(_covered, rules, survey.window, most)
            by_rule = zip(*parts.each("Finding the cases of the ticks", covering), strict=True)
            for rule, found in zip(rules, by_rule, strict=True):
                if sample.share * sum(count for count, _ in found) >= MANY_CASES:
                    sampled.add(rule)
                else:
                    ids += [case for _, some in found for case in some]
        return cls(sample.fetch(parts, ids), frozenset(sampled))

    def pinned(self, register: Register, detector: Detector, survey: Survey) -> Register:
        """The register with each tick's causes named."""
        if not new_ticks(register):
            return register
        assessment = replace(detector.with_workload(survey.workload), tuning=None).assess(
            self.log, survey.window
        )
        if self.sampled:
            own = Explainer.learn(self.log, assessment.explainer.attributes)
            by_own_counts = Resolver(self.log, replace(assessment, explainer=own))
            register = register.adding(
                *(
                    replace(tick, causes=by_own_counts.shared_causes(tick.rule))
                    for tick in register.ticks
                    if tick.rule in self.sampled
                )
            )
        return Resolver(self.log, assessment).pinned(register)


def new_ticks(register: Register) -> list[Rule]:
    return [tick.rule for tick in register.ticks if tick.causes is None]


def _covered(
    rules: list[Rule], window: Window, most: int, part: Part
) -> list[tuple[int, pd.Index]]:
    """For each rule how many cases it covers, and the ids of up to `most` of them."""
    log = part.as_log()
    covered = check(log, rules, window.end if window else None).covered
    return [(len(ids), ids[:: 1 + len(ids) // most]) for ids in (log.case_ids[c] for c in covered)]
