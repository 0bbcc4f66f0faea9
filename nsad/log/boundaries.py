"""Artefacts of the export: cases that its time window cut, and times too coarse to give order."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nsad.log.eventlog import TIMESTAMP, EventLog, Integers

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Cuts:
    """For each case, whether the export probably missed its end, or its start."""

    still_running: Mask
    already_begun: Mask


def export_cuts(log: EventLog) -> Cuts:
    if TIMESTAMP not in log.events:
        return Cuts(np.zeros(len(log), bool), np.zeros(len(log), bool))
    times, traces = _instants(log), log.traces
    running = _open_at_end(times, traces.values, traces.owners)
    begun = _open_at_end(-times[::-1], traces.values[::-1], traces.owners[::-1])[::-1]
    return Cuts(running, begun)


def tied_with_previous(log: EventLog) -> Mask:
    """For each event, whether it has the same time as the one before it in its case."""
    tied = np.zeros(len(log.events), bool)
    if TIMESTAMP in log.events:
        tied[1:] = np.diff(_instants(log)) == 0
        tied[log.traces.offsets[:-1]] = False
    return tied


def _instants(log: EventLog) -> Integers:
    return np.asarray(log.events[TIMESTAMP].array.view("int64"))


def _open_at_end(times: Integers, activities: Integers, owners: Integers) -> Mask:
    """Cases that stop where others go on, no longer before the cut than others wait there."""
    last = np.append(owners[1:] != owners[:-1], True)
    waits = pd.Series(np.diff(times)[~last[:-1]]).groupby(activities[~last]).quantile(0.99)
    patience = waits.reindex(activities[last]).to_numpy()
    ending = np.bincount(activities, last) / np.bincount(activities)
    return (ending[activities[last]] < 0.5) & (times.max() - times[last] <= patience)
