"""Following findings from export to export: which are new, which recur, which were resolved."""

import numpy as np
import pandas as pd

from nsad.declare.checking import check
from nsad.declare.decl import parse_rule
from nsad.detection.findings import MISSING, ORDER, REPEATED, UNEXPECTED
from nsad.errors import NsadError
from nsad.log.eventlog import EventLog, Mask

OPEN, RESOLVED = "open", "resolved"
WAITING = "waiting"  # an export that has yet to come may explain it
CLOSED = "closed"  # by a decision or a verdict
LAPSED = "lapsed"  # no longer flagged, although the case did not mend it
NO_EXPORT = 0  # stands for another model or decision, where an export's id would

KEY = ["case", "cause"]
SEEN = {
    "case": str,
    "cause": str,
    "kind": str,
    "position": np.int64,
    "reason": str,
    "day": "datetime64[s]",  # on which the case began
    "state": str,
}
COLUMNS = SEEN | {
    "raised_by": np.int64,  # the export that brought it
    "met_by": np.int64,  # the last export that held its case while it stood, or that ended it
    "events": np.int64,  # how many its case had when it was raised
    "reported": bool,  # by `nsad update`
}
FLOW = (MISSING, UNEXPECTED, REPEATED, ORDER)


def follow(
    known: pd.DataFrame, seen: pd.DataFrame, log: EventLog, changed: Mask, rewritten: Mask, by: int
) -> pd.DataFrame:
    """The `COLUMNS` of all that is now known about the log's cases.

    `known` is the same from before the export `by`, and `seen` what scoring finds now. A case is
    `rewritten` if more happened to it than further events.
    """
    both = known.merge(seen[list(SEEN)], "outer", KEY, suffixes=("_before", ""))
    case = log.case_ids.get_indexer(both["case"])
    before, gone = both["state_before"], both["state"].isna()
    for name in SEEN.keys() - KEY:
        both[name] = both[name].fillna(both[f"{name}_before"])
    both.loc[gone & (before != RESOLVED), "state"] = LAPSED
    ending = gone & before.isin([OPEN, LAPSED]) & changed[case]
    both.loc[_mended(both[ending], log, rewritten), "state"] = RESOLVED
    both["met_by"] = both["met_by"].mask(ending | (~gone & changed[case]), by)

    unknown = before.isna() | (before == WAITING)
    both.loc[~unknown & (both["state"] == WAITING), "state"] = OPEN  # no gap hid it before
    raised = ~gone & (unknown | ((before == RESOLVED) & changed[case]))
    earlier = _forerunners(both, ~unknown & ~raised, raised, rewritten[case])
    fresh = {"raised_by": by, "events": pd.Series(log.traces.lengths[case]), "reported": 0}
    for name, value in fresh.items():
        both[name] = both[name].mask(raised, earlier[name].fillna(value))
    both = both[~(unknown & gone)]
    return both[list(COLUMNS)].fillna({"met_by": NO_EXPORT}).astype(COLUMNS)


def _mended(findings: pd.DataFrame, log: EventLog, rewritten: Mask) -> list[int]:
    """The rows whose case really changed in that respect. A score that slips mends nothing."""
    mended: list[int] = []
    for cause, rows in findings.groupby("cause"):
        cases = log.case_ids.get_indexer(rows["case"])
        try:
            kept = ~check(log.take(cases), [parse_rule(str(cause))]).violated[0]
        except NsadError:  # the cause is no rule
            kept = rewritten[cases] | (rows["kind"] == MISSING).to_numpy()
        mended += rows.index[kept].tolist()
    return mended


def _forerunners(
    both: pd.DataFrame, known: pd.Series, raised: pd.Series, rewritten: Mask
) -> pd.DataFrame:
    """For each raised finding that only words an earlier one anew, what was noted of that one.

    As a case grows, the same slip in its flow may be put down to another rule. So a further cause
    is news only if the case has more of them than before, and it shows at a later event. Nor is it
    news when the step that was missing turns up late, or a misplaced stretch goes on.
    """
    flow, state = both["kind"].isin(FLOW), both["state"]
    standing = known & flow & state.isin([OPEN, LAPSED]) & (both["state_before"] != CLOSED)
    earlier = both[standing].groupby("case")[["raised_by", "events", "reported"]].max()
    earlier = earlier.astype(float).reindex(both["case"]).set_index(both.index)
    counts = pd.DataFrame(
        {"then": standing & (both["state_before"] == OPEN), "now": flow & (state == OPEN)}
    )
    counts = counts.groupby(both["case"]).transform("sum")
    later = (both["position"] > earlier["events"]) | rewritten
    news = (counts["now"] > counts["then"].clip(lower=1)) & later
    odd = standing & both["kind_before"].isin([MISSING, ORDER])
    news &= (both["kind"] != ORDER) | ~odd.groupby(both["case"]).transform("any")
    stretch = both["position"].where(standing & both["kind"].isin([REPEATED, ORDER]))
    adjoins = both["position"] == stretch.groupby(both["case"]).transform("max") + 1
    news &= ~(adjoins & both["kind"].isin([REPEATED, ORDER]))
    return earlier.where(raised & flow & ~news, axis=0)
