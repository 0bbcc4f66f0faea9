"""Artefacts of the export: cases that its time window cut, and times too coarse to give order."""

import numpy as np

from nsad.log.eventlog import TIMESTAMP, EventLog, Mask
from nsad.log.window import Cuts, Waits, Window, instants


def export_cuts(log: EventLog) -> Cuts:
    """The cuts by the log's own waits, for when no model has learnt any."""
    return Waits.learn(log).cuts(log, Window.of(log))


def tied_with_previous(log: EventLog) -> Mask:
    """For each event, whether it has the same time as the one before it in its case."""
    tied = np.zeros(len(log.events), bool)
    if TIMESTAMP in log.events:
        tied[1:] = np.diff(instants(log)) == 0
        tied[log.traces.offsets[:-1]] = False
    return tied
