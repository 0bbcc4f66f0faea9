"""Each case that breaks a required rule, with what happened in it."""

import numpy as np
import pandas as pd

from nsad.declare.accounts import account
from nsad.declare.limits import overshoots
from nsad.declare.offences import NO_EVENT, Offences, judge, misplaced
from nsad.declare.rule import Rule
from nsad.declare.values import Values
from nsad.log.eventlog import EventLog
from nsad.log.window import Cuts


def breaches(
    log: EventLog, rule: Rule, cuts: Cuts | None = None, until: pd.Timestamp | None = None
) -> pd.DataFrame:
    """`index, position, partner, reason, overshoot`: the worst breach of each case that has one.

    A case is spared if its deadline is still running, or if events that the export cut off could
    mend it. `position` is one-based, and for a gap the event after it. `partner` is the other event
    involved, or 0. `overshoot` is how far a limit is passed, in the limit's unit, or NaN.
    """
    values = Values(log, until)
    offences = certain_offences(values, rule, cuts)
    overshoot = overshoots(values, rule, offences)
    order = np.lexsort((offences.positions, -np.nan_to_num(overshoot, nan=-1), offences.cases))
    worst = order[np.diff(offences.cases[order], prepend=-1) > 0]
    offences = offences.take(worst)

    positions, before = offences.positions, log.traces.offsets[offences.cases] - 1
    if rule.template == "Not End":
        positions = positions - 1  # only the end settles it, but the last event is at fault
    activations, targets, strays = (
        np.where(events == NO_EVENT, 0, events - before)
        for events in (offences.activations, offences.targets, misplaced(values, rule, offences))
    )
    partners = np.where(activations == positions, targets, activations)
    partners = np.where(strays > 0, strays, partners)
    return pd.DataFrame(
        {
            "index": offences.cases.astype(np.int64),
            "position": positions.astype(np.int32),
            "partner": np.where(partners == positions, 0, partners).astype(np.int32),
            "reason": pd.array(account(values, rule, offences), dtype=str),
            "overshoot": overshoot[worst],
        }
    )


def certain_offences(values: Values, rule: Rule, cuts: Cuts | None) -> Offences:
    """Those that nothing outside the export could mend."""
    offences = judge(values, rule, None if cuts is None else cuts.already_begun)[1]
    spared = offences.pending | offences.behind
    if cuts is not None:
        spared |= offences.ahead & cuts.still_running[offences.cases]
    return offences.take(~spared)
