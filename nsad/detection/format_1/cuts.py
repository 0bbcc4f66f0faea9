"""A model of format 1 learnt no waits, so it tells cut cases from the scored log alone."""

import numpy as np

from nsad.log.eventlog import TIMESTAMP, EventLog, Floats, Integers, Mask
from nsad.log.window import Cuts, instants

_WAIT_SLACK = 1.5  # an export hides the longest waits, so those in it are too short
_ROUNDS = 20


def estimated_cuts(log: EventLog) -> Cuts:
    if TIMESTAMP not in log.events:
        return Cuts(np.zeros(len(log), bool), np.zeros(len(log), bool))
    times, traces = instants(log), log.traces
    running = _open_at_end(times, traces.values, traces.lengths)
    # A missing start is a missing end with time running backwards.
    begun = _open_at_end(-times[::-1], traces.values[::-1], traces.lengths[::-1])[::-1]
    return Cuts(running, begun)


def _open_at_end(times: Integers, activities: Integers, lengths: Integers) -> Mask:
    """The cases that more likely wait for their next event than have stopped for good.

    After each activity a case either stops, or goes on after a wait like those in the log. The
    share that stops is estimated together with who is waiting, by expectation maximisation.
    """
    lasts = np.cumsum(lengths) - 1
    final = activities[lasts]
    silence = _end_of_export(times) - times[lasts]
    waits, after = np.delete(np.diff(times), lasts[:-1]), np.delete(activities, lasts)
    outwaited = _share_waiting(silence, final, waits * _WAIT_SLACK, after)
    occurrences = np.bincount(activities)
    waiting = np.zeros(len(lengths))
    for _ in range(_ROUNDS):
        stopped = np.bincount(final, 1 - waiting, len(occurrences))
        stops = ((stopped + 0.5) / (occurrences + 1))[final]
        waiting = (1 - stops) * outwaited / ((1 - stops) * outwaited + stops)
    return waiting > 0.5


def _end_of_export(times: Integers) -> int:
    """The last time, but for strays such as a mistyped year."""
    early, late = np.quantile(times[:: max(1, len(times) // 100_000)], [0.02, 0.98]).astype(int)
    return times[times <= late + (late - early) // 2].max(initial=late)


def _share_waiting(silence: Integers, final: Integers, waits: Floats, after: Integers) -> Floats:
    """For each case, the share of waits after its final activity that outlast its silence."""
    shares = np.zeros(len(final))
    for activity in np.unique(final[silence <= waits.max(initial=0)]):
        known = np.sort(waits[after == activity])
        cases = (final == activity) & (silence >= 0)
        if len(known):
            shares[cases] = 1 - np.searchsorted(known, silence[cases]) / len(known)
    return shares
