"""Scoring: a pure function of what a detector has learnt, whole cases and the export's window."""

from dataclasses import replace

import numpy as np
import pandas as pd

from nsad.declare.rule import Rule
from nsad.detection.assessment import Assessment
from nsad.detection.explanation import Explainer
from nsad.detection.findings import UNEXPECTED, findings_table, join_findings
from nsad.detection.model import Model
from nsad.log.eventlog import EventLog, Floats, Traces
from nsad.log.window import Cuts, Window


def assess(
    log: EventLog,
    cuts: Cuts,
    window: Window,
    model: Model,
    errors: Traces,
    explainer: Explainer,
    others: pd.DataFrame,
) -> Assessment:
    """`others` are the findings of the perspectives that need no network."""
    scores = model.autoencoder.pool(errors.values, errors.offsets)
    assessment = Assessment(
        scores,
        _by_event(model, errors),
        cuts,
        window.end if window else None,
        model.threshold,
        explainer,
        model.normal_traces,
        findings_table(),
    )
    found = [
        _unknown_steps(log, model),
        assessment.explain(log, np.flatnonzero(scores > model.threshold)),
        others.assign(weight=model.threshold * (1 + others["weight"])),
    ]
    return replace(assessment, findings=join_findings(found).drop_duplicates(["index", "cause"]))


def _by_event(model: Model, errors: Traces) -> Traces:
    """Each error as the score that it would give by itself. The start's goes to the first event."""
    each = np.arange(len(errors.values) + 1)
    alone: Floats = np.stack(
        [model.autoencoder.pool(column[:, None], each) for column in errors.values.T], axis=1
    )
    starts = errors.offsets[:-1]
    alone[starts + 1] = np.maximum(alone[starts + 1], alone[starts])
    return Traces.from_lengths(np.delete(alone, starts, axis=0), errors.lengths - 1)


def _unknown_steps(log: EventLog, model: Model) -> pd.DataFrame:
    """They are flagged at any threshold."""
    traces, names = log.traces, pd.Index(log.activities)
    rows = np.flatnonzero(~names.isin(model.vocabulary.activities)[traces.values])
    causes = pd.Index([str(Rule("Absence", (name,))) for name in names])
    reasons = "'" + names + "' is an unknown activity: the model never saw it."
    return findings_table(
        index=traces.owners[rows],
        cause=causes.take(traces.values[rows]),
        kind=UNEXPECTED,
        position=rows - traces.offsets[traces.owners[rows]] + 1,
        partner=0,
        reason=reasons.take(traces.values[rows]),
        weight=np.inf,
    )
