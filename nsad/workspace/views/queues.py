"""The cases that an analyst can ask for, and the orders in which they can come."""

import numpy as np

from nsad.detection.questions import most_instructive
from nsad.feedback.verdicts import ANOMALY, LEGITIMATE
from nsad.log.eventlog import Floats, Integers, Mask
from nsad.workspace.caching import per_project
from nsad.workspace.records import LogEntry
from nsad.workspace.verdicts import LogVerdicts
from nsad.workspace.views.outcome import Outcome
from nsad.workspace.views.overview import open_findings

FLAGGED, UNUSUAL, BREACHES = "Flagged", "Unusual", "Break a rule"
INSTRUCTIVE, ALLOWED = "Would teach most", "Allowed"
MOST_INSTRUCTIVE = 30  # the list is made anew after each verdict


def scopes(outcome: Outcome) -> dict[str, Mask]:
    """The first is the one to start with."""
    found = open_findings(outcome)
    apart = {UNUSUAL: found.unusual_cases, BREACHES: found.breaching_cases}
    return {
        **{name: cases for name, cases in apart.items() if cases.any() and apart[BREACHES].any()},
        FLAGGED: outcome.flagged,
        ALLOWED: outcome.result.allowed,
        "Not flagged": ~outcome.flagged,
        "May be incomplete": outcome.cut,
        "All cases": np.ones_like(outcome.flagged),
    }


@per_project(2)
def instructive(entry: LogEntry, outcome: Outcome, verdicts: LogVerdicts) -> Integers:
    cases = most_instructive(outcome.result, verdicts.judged(ANOMALY), verdicts.judged(LEGITIMATE))
    return cases[verdicts.waiting[cases]][:MOST_INSTRUCTIVE]


def overshoots(outcome: Outcome, cause: str | None) -> Floats:
    """By case, how far it passes this rule's limit; NaN if it passes none.

    Limits differ in their units, so across rules it is a case's rank among the rule's breaches.
    """
    breaches = open_findings(outcome).breaches
    breaches = breaches[breaches["cause"] == cause] if cause else breaches
    ranks = breaches.groupby("cause")["overshoot"].rank(pct=True)
    furthest = np.full(len(outcome.log), np.nan)
    np.fmax.at(furthest, breaches["index"].to_numpy(), ranks.to_numpy())
    return furthest


@per_project(8)
def amounts(entry: LogEntry, column: str) -> Floats:
    """By case, its largest; NaN if it has none."""
    return np.fmax.reduceat(entry.log.numbers(column), entry.log.traces.offsets[:-1])


def largest_first(cases: Integers, values: Floats) -> Integers:
    """Those without a value come last."""
    return cases[np.argsort(-values[cases], kind="stable")]
