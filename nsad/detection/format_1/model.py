"""A model of format 1, which scores as it did: its ticks lower the errors that they excuse."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nsad.declare.breaches import breaches
from nsad.declare.checking import check
from nsad.declare.rule import Rule
from nsad.detection.model import Model
from nsad.detection.perspectives.flow.norms import EDGE, transitions_by_variant
from nsad.detection.perspectives.values import value_names
from nsad.log.eventlog import ACTIVITY, EventLog, Floats, Integers, Mask, Traces
from nsad.log.numbers import without_zero_decimals
from nsad.log.window import Cuts
from nsad.neural.autoencoder import Autoencoder
from nsad.neural.encoding import event_rows, flows_of
from nsad.progress import OnProgress, ignore_progress


@dataclass(frozen=True)
class Excuse:
    transitions: Sequence[tuple[str | None, str | None]]  # None is the start or the end
    values: Sequence[tuple[str, str, str]]  # activity, attribute, value
    allowances: Sequence[tuple[str, str, float]]  # activity, attribute, and how odd a value may be

    def shown_by(self, log: EventLog) -> Mask:
        ways = transitions_by_variant(log)
        approved = [(a or EDGE, b or EDGE) for a, b in self.transitions]
        shown = pd.MultiIndex.from_frame(ways[["step", "next"]]).isin(approved)
        return np.isin(log.traces.variants.of_case, ways["variant"][shown])

    def relief(self, log: EventLog, events: Integers, attribute: str) -> Floats:
        """For these events, the factor on the odds that the value is wrong."""
        steps, (codes, names) = log.events[ACTIVITY].iloc[events], value_names(log, attribute)
        values, factors = pd.Index(names).take(codes[events]), np.ones(len(events), np.float32)
        for step, column, allowance in self.allowances:
            factors[(steps == step) & (column == attribute)] = np.exp(-allowance)
        for step, column, value in self.values:
            if column == attribute:
                factors[(steps == step) & values.isin(without_zero_decimals(pd.Index([value])))] = 0
        return factors


@dataclass(frozen=True, eq=False)
class Format1Model(Model):
    file: bytes  # saved again as it is, since no later format can hold it
    rules: tuple[Rule, ...]
    excuses: tuple[Excuse, ...]  # one for each rule; none with the paper's method
    tuned: Autoencoder

    def errors(
        self, log: EventLog, cuts: Cuts, on_progress: OnProgress = ignore_progress
    ) -> Traces:
        errors = super().errors(log, cuts, on_progress)
        approved, unexcused = np.zeros(len(log), bool), errors.values.copy()
        row_of_event = np.flatnonzero(event_rows(errors))
        for rule, excuse in zip(self.rules, self.excuses, strict=False):
            conformance = check(log, [rule])
            shown = (conformance.fulfilled | conformance.violated)[0] & excuse.shown_by(log)
            shown[breaches(log, rule, cuts)["index"].to_numpy()] = False
            approved |= shown
            events = log.traces.events_of(np.flatnonzero(shown))
            rows = row_of_event[events]
            for column, attribute in enumerate(self.vocabulary.attributes, start=1):
                odds = np.expm1(unexcused[rows, column]) * excuse.relief(log, events, attribute)
                errors.values[rows, column] = np.minimum(
                    errors.values[rows, column], np.log1p(odds)
                )
        if len(cases := np.flatnonzero(approved)):
            flows = flows_of(self.vocabulary.encode(log, cuts).take(cases))
            errors.values[errors.events_of(cases), :1] = self.tuned.errors(flows)
        return errors
