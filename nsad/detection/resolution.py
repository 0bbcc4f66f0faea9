"""Applies decisions to an assessment, at once and without training.

A forecast is the same call with one decision more, so it cannot differ from the outcome.
"""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from nsad.declare.breaches import breaches
from nsad.declare.checking import RARE_SHARE, check
from nsad.declare.rule import Rule
from nsad.detection.assessment import Assessment
from nsad.detection.findings import RULE, findings_table, join_findings
from nsad.detection.result import OPEN, Result
from nsad.detection.ticks import causes_under, shared_causes
from nsad.feedback.decisions import Allowance, Register, label
from nsad.feedback.verdicts import ANOMALY, LEGITIMATE
from nsad.log.eventlog import EventLog, Mask

BY_LESSON, BY_VERDICT = "learnt from verdicts", "judged legitimate"  # in `closed_by`
LESSON, VERDICT = "lesson", "verdict"  # kinds of finding that come from the analyst
MOST_RULES_KEPT = 512
JUDGED_AN_ANOMALY = "Judged an anomaly"


class Resolver:
    """Keeps what each rule needs, so that the next decision takes milliseconds."""

    def __init__(
        self, log: EventLog, assessment: Assessment, threshold: float | None = None
    ) -> None:
        self.log, self.assessment = log, assessment
        self.threshold = assessment.threshold if threshold is None else threshold
        cache = lru_cache(MOST_RULES_KEPT)
        self.breaches, self.covered = cache(self._breaches), cache(self._covered)
        self._required, self._taught = cache(self._as_required), cache(self._as_taught)
        self.shared_causes, self.in_scope = cache(self._shared_causes), cache(self._in_scope)
        self._conformance = cache(lambda rule: check(log, [rule], assessment.end))

    @cached_property
    def unusual(self) -> pd.DataFrame:
        """The findings that nobody asked for."""
        return self.assessment.findings_at(self.log, self.threshold)

    def pinned(self, register: Register) -> Register:
        """The register with each tick's causes named, as this log's cases share them."""
        return register.adding(
            *(
                replace(tick, causes=self.shared_causes(tick.rule))
                for tick in register.ticks
                if tick.causes is None
            )
        )

    def resolve(self, register: Register = Register(), anomalies: Mask | None = None) -> Result:
        """`anomalies` are the cases judged so by now. Nothing clears those."""
        register, lessons = self.pinned(register), self.assessment.lessons
        required = [self._required(rule) for rule in register.required_rules]
        taught = [self._taught(rule) for rule in lessons.wrong]
        found = join_findings([*required, self.unusual.assign(overshoot=np.nan), *taught])
        found = found.drop_duplicates(["index", "cause"])
        closed_by = np.full(len(found), OPEN, object)
        by_cause, cases = found.groupby("cause").indices, found["index"].to_numpy()
        usual = (found["kind"] != RULE).to_numpy()

        def rows_of(causes: Iterable[str]) -> Mask:
            rows = np.zeros(len(found), bool)
            for cause in by_cause.keys() & causes:
                rows[by_cause[cause]] = True
            return rows

        # From the weakest claim to the strongest, each overwriting those before it.
        closed_by[self._judged(LEGITIMATE)[cases]] = BY_VERDICT
        closed_by[rows_of(lessons.harmless) & usual] = BY_LESSON
        for tick in reversed(register.ticks):
            if (rows := rows_of(causes_under(tick.causes or (), by_cause)) & usual).any():
                closed_by[rows & self.in_scope(tick.rule)[cases]] = label(tick)
        for allowance in register.allowances:
            rows = rows_of((allowance.cause,))
            rows[rows] = self._in_time(found[rows], allowance)
            closed_by[rows] = label(allowance)
        learnt = self._judged(ANOMALY)
        reopened = learnt | (False if anomalies is None else anomalies)
        reopened[cases[closed_by == OPEN]] = False  # these keep the reason that was judged
        closed_by[reopened[cases]] = OPEN
        learnt[cases] = False
        found = found.assign(closed_by=closed_by)
        if learnt.any():
            found = pd.concat([found, self._verdict_findings(learnt)])
        order = np.lexsort([-found["weight"].to_numpy(), found["index"].to_numpy()])
        found = found.iloc[order].reset_index(drop=True).astype({"closed_by": str})
        return Result(self.log, self.assessment, self.threshold, register, found)

    def _breaches(self, rule: Rule) -> pd.DataFrame:
        found = breaches(self.log, rule, self.assessment.cuts, self.assessment.end)
        return found.assign(cause=str(rule), kind=RULE, weight=np.inf)

    def _covered(self, rule: Rule) -> Mask:
        """The cases of this log that a new tick is about, and takes its causes from."""
        return self._conformance(rule).covered[0] | self._spared(rule)

    def _in_scope(self, rule: Rule) -> Mask:
        """The cases in which a tick's causes are allowed, whatever other cases the log has.

        Without a single trigger nearly any case may fulfil the rule. So where it names an activity
        that was rare in training, it speaks only for the cases that have it.
        """
        fulfilled, norms = self._conformance(rule).fulfilled[0], self.assessment.explainer.flow
        shares = {name: norms.having(name) / norms.cases for name in rule.activities}
        largest = np.clip(min(filter(None, shares.values()), default=0), RARE_SHARE, 0.5)
        rare = [name for name, share in shares.items() if share <= largest]
        if len(rule.triggers) != 1 and rare:
            traces = self.log.traces
            is_rare = pd.Index(self.log.activities).isin(rare)[traces.values]
            fulfilled = fulfilled & np.logical_or.reduceat(is_rare, traces.offsets[:-1])
        return fulfilled | self._spared(rule)

    def _spared(self, rule: Rule) -> Mask:
        """A case that the export cut gets the benefit of the doubt."""
        conformance = self._conformance(rule)
        spared = conformance.violated[0] | conformance.pending[0]
        spared[self.breaches(rule)["index"].to_numpy()] = False
        return spared

    def _shared_causes(self, rule: Rule) -> tuple[str, ...]:
        if str(rule) in self.assessment.excused:
            return ()
        return shared_causes(self.log, self.assessment, np.flatnonzero(self.covered(rule)))

    def _as_required(self, rule: Rule) -> pd.DataFrame:
        found = self.breaches(rule)
        return found.assign(reason=found["reason"] + f" That breaks the rule {rule}.")

    def _as_taught(self, rule: Rule) -> pd.DataFrame:
        found = self.breaches(rule)
        reason = found["reason"] + " Cases like this were judged anomalies."
        return found.assign(kind=LESSON, reason=reason)

    def _judged(self, judgement: str) -> Mask:
        cases = np.zeros(len(self.log), bool)
        cases[[at for at, word in self.assessment.verdicts.items() if word == judgement]] = True
        return cases

    def _verdict_findings(self, unexplained: Mask) -> pd.DataFrame:
        return findings_table(
            index=np.flatnonzero(unexplained),
            cause=JUDGED_AN_ANOMALY,
            kind=VERDICT,
            position=1,
            partner=0,
            reason="The case was judged an anomaly. nsad itself finds nothing unusual in it.",
            weight=np.inf,
        ).assign(closed_by=OPEN)

    def _in_time(self, found: pd.DataFrame, allowance: Allowance) -> Mask | bool:
        """By the day of the finding's event; in a log without times, by today."""
        if allowance.until is None:
            return True
        if (times := self.log.local_times) is None:
            return date.today() <= allowance.until
        traces, cases = self.log.traces, found["index"].to_numpy()
        events = np.minimum(found["position"].to_numpy(), traces.lengths[cases]) - 1
        days = times.to_numpy()[traces.offsets[cases] + events].astype("datetime64[D]")
        return days <= np.datetime64(allowance.until)
