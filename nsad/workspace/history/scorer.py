"""Scoring some of a history's cases just as the pages would score them all."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from nsad.analysis.follow_up import CLOSED, OPEN, SEEN, WAITING
from nsad.analysis.periods import begun
from nsad.analysis.shifts import is_rise
from nsad.declare.checking import check
from nsad.detection import result as results
from nsad.detection.findings import MISSING, RULE
from nsad.detection.resolution import Resolver
from nsad.errors import NsadError
from nsad.feedback.decisions import Allowance, Decision, Register
from nsad.feedback.rows import decision_from_row, decision_row
from nsad.feedback.verdicts import ANOMALY, LEGITIMATE
from nsad.log.eventlog import EventLog, Integers
from nsad.log.gaps import Gap
from nsad.log.window import DAWN, DUSK, Waits, Window
from nsad.progress import OnProgress
from nsad.workspace.history.staffing import Staffing
from nsad.workspace.history.state import HistoryState
from nsad.workspace.project import Project
from nsad.workspace.records import PERIOD, Run
from nsad.workspace.runs import is_outdated, restore_detector
from nsad.workspace.views.outcome import scored_outcome

if TYPE_CHECKING:
    from nsad.detection.detector import Detector

GAP_PATIENCE = 3  # further exports; then a missed one is taken never to come


@dataclass(frozen=True, eq=False)
class HistoryScorer:
    project: Project
    run: Run
    register: Register

    @classmethod
    def of(cls, project: Project) -> Self:
        """With the model and the decisions in force."""
        run = project.latest_run()
        if run is None:
            raise NsadError("The project has no model yet.")
        return cls(project, run, project.decisions.register())

    @cached_property
    def basis(self) -> str:
        """Changes with anything that may change the findings of any untouched case."""
        decided = sorted(json.dumps(decision_row(one)[:4]) for one in _demands(self.register))
        facts = json.dumps([self.run.model.digest, self.run.threshold, decided])
        return hashlib.sha256(facts.encode()).hexdigest()

    @cached_property
    def allowed(self) -> dict[str, str]:
        """Until when each cause is allowed. That concerns only the cases that have it."""
        return {one.cause: str(one.until) for one in self.register.allowances}

    @cached_property
    def detector(self) -> "Detector":
        return restore_detector(self.run.model)

    @property
    def needs_whole_log(self) -> bool:
        """A model of format 1 takes its waits and its evidence from the log that it scores."""
        return is_outdated(self.run)

    def former_ways(self, seen: pd.DataFrame, days: pd.Series) -> dict[str, str]:
        """The causes that were usual before the period that was learnt from, with its start."""
        learnt = self.project.first_log
        if learnt.role != PERIOD:
            return {}
        start, usual = days_of(learnt.log).min(), seen[seen["kind"] != RULE]
        earlier = usual["cause"][usual["day"] < start].value_counts()
        later = (
            usual["cause"][usual["day"] >= start].value_counts().reindex(earlier.index).fillna(0)
        )
        faded = is_rise(later / (days >= start).sum(), earlier / (days < start).sum(), earlier)
        return dict.fromkeys(earlier.index[faded], start.isoformat())

    def pinned(self) -> list[Any]:
        """Its ticks and requirements as rows, with the causes that each tick allows."""
        register = self.register
        if any(tick.causes is None for tick in register.ticks):  # takes the log that was learnt
            register = scored_outcome(self.project, self.run).result.register
        return [decision_row(decision) for decision in _demands(register)]

    def findings(
        self,
        log: EventLog,
        state: HistoryState,
        gaps: Sequence[Gap],
        on_progress: OnProgress,
    ) -> tuple[pd.DataFrame, Integers]:
        """The findings as `SEEN`, and for each case the instant after which to look again."""
        pinned = Register((*map(decision_from_row, state.pinned), *self.register.allowances))
        detector = self.detector.with_workload(Staffing.from_json(state.staffing).workload)
        assessment = detector.assess(log, Window.from_json(state.window), on_progress=on_progress)
        verdicts = self.project.verdicts.in_force(log)
        resolver = Resolver(log, assessment, self.run.threshold)
        found = resolver.resolve(pinned, verdicts.judged(ANOMALY)).findings
        cases, waits = found["index"].to_numpy(), self.detector.waits or Waits()

        closed = (found["closed_by"] != results.OPEN) | verdicts.judged(LEGITIMATE)[cases]
        waiting = np.zeros(len(found), bool)
        lacks_start = ((found["kind"] == MISSING) & (found["position"] == 1)).to_numpy()
        for gap in gaps:
            if is_awaited(gap):
                waiting |= gap.may_hide_steps(log, waits)[cases]
            elif gap.long:
                waiting |= gap.may_hide_start(log, waits)[cases] & lacks_start
        seen = found.assign(
            case=log.case_ids.take(cases),
            day=days_of(log).to_numpy()[cases],
            state=np.select([closed, waiting], [CLOSED, WAITING], OPEN),
        )

        due = np.where(assessment.cuts.still_running, waits.awaited_until(log), DUSK)
        deadlines = [rule for rule in pinned.required_rules if rule.has_deadline]
        deadlines += [rule for rule in assessment.lessons.wrong if rule.has_deadline]
        due[check(log, deadlines, assessment.end).pending.any(axis=0)] = DAWN
        due[cases[waiting]] = DAWN
        return seen[list(SEEN)].astype(SEEN), due


def is_awaited(gap: Gap) -> bool:
    return gap.age < GAP_PATIENCE


def _demands(register: Register) -> list[Decision]:
    return [one for one in register.decisions if not isinstance(one, Allowance)]


def days_of(log: EventLog) -> pd.Series:
    """The day on which each case began; `NaT` without times."""
    times = begun(log)
    days = pd.Series(pd.NaT, range(len(log))) if times is None else times.dt.normalize()
    return days.astype(SEEN["day"])
