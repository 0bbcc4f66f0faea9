"""Scoring a log with a pretrained model and, where it applies, its fine-tuned copy."""

from dataclasses import replace

import numpy as np

from nsad.declare.checking import Conformance, check
from nsad.detection.assessment import Assessment
from nsad.detection.assessor import Assessor, first_largest
from nsad.detection.model import Model, Tuning, measure
from nsad.log.boundaries import Cuts, export_cuts
from nsad.log.eventlog import EventLog, Floats, Integers, Mask, Traces
from nsad.neural.encoding import event_rows, flows_of
from nsad.progress import OnProgress, ignore_progress


def find(
    log: EventLog, model: Model, tuning: Tuning | None, threshold: float, on_progress: OnProgress
) -> Assessment:
    cuts = export_cuts(log)
    cases = model.vocabulary.encode(log, cuts)
    verdicts = check(log, tuning.rules if tuning else ())
    violated = _violations(verdicts, cuts)
    base = tuning if tuning and not tuning.autoencoder.selective else model
    errors = replace(model, autoencoder=base.autoencoder).errors(log, cuts, on_progress).values
    if tuning and tuning.excuses:
        in_line = (verdicts.fulfilled | verdicts.violated) & ~violated
        _excuse(errors, cases, log, model, tuning, in_line)
    pool = base.autoencoder.pool

    normal = model.normal_traces + (tuning.approved_traces if tuning else [])
    assessor = Assessor(log, cuts, normal)
    assessor.explain_flow(np.maximum(first_largest(Traces(errors[:, 0], cases.offsets)) - 1, 0))
    is_event = event_rows(cases)
    if model.vocabulary.attributes:
        flow, values = pool(errors[:, :1], cases.offsets), pool(errors[:, 1:], cases.offsets)
        sound = (values > flow) & ~(assessor.deviates & (flow > threshold / 3))
        assessor.explain_values(errors[is_event, 1:], model.vocabulary.attributes, sound)
    assessor.flag_unknown(model.vocabulary.activities)
    if violated.any():
        assessor.flag_violations(verdicts, violated)

    # A marker's error, such as a missing end, is shown at the event beside it.
    event_starts = np.flatnonzero(is_event)
    event_starts[log.traces.offsets[:-1]] -= 1
    event_errors = pool(errors, np.append(event_starts, len(errors)))
    return Assessment(assessor.table(pool(errors, cases.offsets)), event_errors, normal, threshold)


def _violations(verdicts: Conformance, cuts: Cuts) -> Mask:
    """By rule and case, the violations that events outside the export could not have mended."""
    violated = verdicts.violated & ~(verdicts.at_end & cuts.still_running)
    log = verdicts.log
    for row, rule in zip(violated, verdicts.rules, strict=True):
        automaton = rule.automaton
        symbols = np.array([rule.symbol(name) for name in log.activities])
        for case in np.flatnonzero(row & cuts.already_begun):
            states: Integers = np.arange(len(automaton))  # whatever happened before
            for symbol in symbols[log.traces[case]]:
                states = automaton.transitions[states, symbol]
            hopeful = ~automaton.doomed if cuts.still_running[case] else automaton.accepting
            row[case] = not hopeful[states].any()
    return violated


def _excuse(
    errors: Floats, cases: Traces, log: EventLog, model: Model, tuning: Tuning, fulfilled: Mask
) -> None:
    """Rescore the cases that show an approved behaviour. All others keep their errors exactly."""
    approved, unexcused = np.zeros(len(log), bool), errors.copy()
    row_of_event = np.flatnonzero(event_rows(cases))
    for excuse, fulfils in zip(tuning.excuses, fulfilled, strict=True):
        shown = fulfils & excuse.shown_by(log)
        approved |= shown
        events = log.traces.events_of(np.flatnonzero(shown))
        rows = row_of_event[events]
        for column, attribute in enumerate(model.vocabulary.attributes, start=1):
            relief = excuse.relief(log.events.iloc[events], attribute)
            relieved = np.expm1(unexcused[rows, column]) * relief
            errors[rows, column] = np.minimum(errors[rows, column], np.log1p(relieved))
    if approved.any():
        indices = np.flatnonzero(approved)
        flows = flows_of(cases.take(indices))
        errors[cases.events_of(indices), :1] = measure(tuning.autoencoder, flows, ignore_progress)
