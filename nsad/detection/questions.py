"""How many verdicts a lesson takes, and so which cases are most worth an analyst's verdict."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from nsad.detection.findings import RULE, join_findings
from nsad.detection.result import Result
from nsad.log.eventlog import Floats, Integers, Mask

# A lesson costs half a verdict and this many more for each tenfold of the cases that it changes,
# so that no single mistake does much. Three verdicts can always clear a cause, and four flag one.
COST_OF_TENFOLD, MOST_TO_CLEAR, MOST_TO_FLAG = 0.8, 2.5, 3.5
NEAR, MOST_NEAR_MISSES = 0.5, 500  # the former is a share of the threshold


def cost_in_verdicts(changed: ArrayLike, most: float) -> Floats:
    return np.minimum(0.5 + COST_OF_TENFOLD * np.log10(np.maximum(changed, 1)), most)


def most_instructive(result: Result, anomalous: Mask, legitimate: Mask) -> Integers:
    """Cases without a verdict, those first whose cause has the most cases for each verdict.

    Besides flags it takes the cases that only just missed one. A cause is asked about until it has
    verdicts enough to change, or one that confirms it as it stands.
    """
    scores, unflagged = result.assessment.scores, ~result.cases_of(result.findings)
    by_score = np.flatnonzero(unflagged)[np.argsort(-scores[unflagged], kind="stable")]
    near = by_score[scores[by_score] > NEAR * result.threshold][:MOST_NEAR_MISSES]
    usual = result.open_findings[result.open_findings["kind"] != RULE]
    found = join_findings([usual, result.assessment.explain(result.log, np.sort(near))])
    found = found[~found["index"].duplicated(keep=False)]  # or a verdict would not say which
    cases = found["index"].to_numpy()
    flagged = result.flagged[cases]
    table = pd.DataFrame(
        {
            "case": cases,
            "cause": found["cause"].to_numpy(),
            "flagged": flagged,
            "confirms": np.where(flagged, anomalous[cases], legitimate[cases]),
            "contradicts": np.where(flagged, legitimate[cases], anomalous[cases]),
        }
    )
    groups = table.groupby(["cause", "flagged"])
    size = groups["case"].transform("size")
    confirmed, contradicted = (
        groups[name].transform("sum") for name in ("confirms", "contradicts")
    )
    cost = cost_in_verdicts(size, MOST_TO_CLEAR)
    table["wanted"] = np.floor(cost) + 1 - contradicted + confirmed
    table["worth"] = (size / table["wanted"].clip(lower=1)).where(confirmed <= contradicted, 0)
    table = table[~(table["confirms"] | table["contradicts"])]
    spare = table.groupby(["cause", "flagged"]).cumcount() >= table["wanted"]
    order = np.lexsort([-scores[table["case"]], -table["worth"].mask(spare, 0)])
    return table["case"].to_numpy()[order]
