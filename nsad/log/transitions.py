"""Which activity directly follows which."""

import numpy as np

from nsad.log.eventlog import Integers, Traces


def directly_follows(traces: Traces, start: int, end: int) -> tuple[Traces, Traces]:
    """Where each step of each trace comes from, and where it goes.

    A trace of n events has n + 1 steps: the first comes from `start`, the last goes to `end`.
    """
    offsets = traces.offsets + np.arange(len(traces.offsets))
    sources = np.insert(traces.values, traces.offsets[:-1], start)
    targets = np.insert(traces.values, traces.offsets[1:], end)
    return Traces(sources, offsets), Traces(targets, offsets)


def neighbours(traces: Traces, boundary: int) -> tuple[Integers, Integers]:
    """The same by event: the activity before it and the one after it."""
    sources, targets = directly_follows(traces, boundary, boundary)
    arriving = np.arange(len(traces.values)) + traces.owners
    return sources.values[arriving], targets.values[arriving + 1]
