"""What a tick excuses, event by event."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nsad.declare.checking import check
from nsad.declare.rule import Rule
from nsad.detection.vote import EDGE, Vote, transitions_of
from nsad.log.eventlog import ACTIVITY, EventLog, Floats, Mask

# A habit of the path, and not a slip, is what two of its cases show, and this share of them.
HABIT_SHARE = 1 / 8
# Allowances are in log odds. A few cases cannot show everyone who may do the path's own steps.
OWN_STEP_ALLOWANCE, ALLOWANCE_MARGIN, NOTABLE_ERROR = 6.0, 3.0, 0.3
TELLING_EVENTS = 5


@dataclass(frozen=True)
class Excuse:
    """What one rule approves. It holds names, so it applies to next month's log as well."""

    transitions: Sequence[tuple[str | None, str | None]]  # None is the start or the end
    values: Sequence[tuple[str, str, str]]  # activity, attribute, value
    allowances: Sequence[tuple[str, str, float]]  # activity, attribute, and how odd a value may be

    def shown_by(self, log: EventLog) -> Mask:
        """The cases that have one of the approved transitions."""
        codes = {None: EDGE} | {name: code for code, name in enumerate(log.activities)}
        approved = [(codes.get(a), codes.get(b)) for a, b in self.transitions]
        variants = log.traces.variants
        owners, transitions = transitions_of(variants.traces)
        shown = np.zeros(len(variants.traces), bool)
        shown[owners[transitions.isin([one for one in approved if None not in one])]] = True
        return shown[variants.of_case]

    def relief(self, events: pd.DataFrame, attribute: str) -> Floats:
        """By event, the factor on the odds that its value is wrong."""
        factors = np.ones(len(events), np.float32)
        for activity, column, allowance in self.allowances:
            if column == attribute:
                factors[events[ACTIVITY] == activity] = np.exp(-allowance)
        habits = [(step, value) for step, column, value in self.values if column == attribute]
        pairs = pd.MultiIndex.from_arrays([events[ACTIVITY], events[attribute].astype(str)])
        return np.where(pairs.isin(habits), 0, factors)


def find_excuse(
    log: EventLog, covered: Mask, flagged: Mask, value_errors: Mapping[str, Floats]
) -> tuple[Excuse, Mask]:
    """A rule's excuse, and its witnesses: the `covered` cases with no other odd step.

    `value_errors` are the pretrained model's, by attribute and event.
    """
    variants = log.traces.variants
    in_path, unflagged = (
        np.bincount(variants.of_case[mask], minlength=len(variants.traces))
        for mask in (covered, ~flagged)
    )
    vote = Vote(variants, in_path, unflagged > 0)
    witnesses = covered & vote.sound[variants.of_case]
    names = [*log.activities, None]
    transitions = [(names[a], names[b]) for a, b in vote.approved]
    rows = log.traces.events_of(np.flatnonzero(witnesses))
    own = {log.activities[code] for code in vote.own}
    values, allowances = [], []
    for attribute, errors in value_errors.items():
        seen = pd.DataFrame({"value": log.events[attribute].iloc[rows], "error": errors[rows]})
        for step, here in seen.groupby(log.events[ACTIVITY].iloc[rows], observed=True):
            habits, allowance = _habits(here["value"].astype(str), here["error"], step in own)
            values += [(step, attribute, value) for value in habits]
            allowances.append((step, attribute, allowance))
    return Excuse(transitions, values, [one for one in allowances if one[2]]), witnesses


def unexcused_cases(log: EventLog, rule: Rule, flagged: Mask) -> Mask:
    """The covered cases with an odd step that a tick on this rule would not excuse."""
    covered = check(log, [rule]).covered[0]
    return covered & ~find_excuse(log, covered, flagged, {})[1]


def _habits(values: pd.Series, errors: pd.Series, own_step: bool) -> tuple[pd.Index, float]:
    """A path may have staff of its own at a step: particular people, or new names as a rule."""
    least = max(2, round(HABIT_SHARE * len(values)))
    counts = values.value_counts()
    habits = counts.index[counts >= least]
    others = errors[~values.isin(habits)]
    notable = others[others > NOTABLE_ERROR].nlargest(least)
    allowance = float(notable.min()) + ALLOWANCE_MARGIN if len(notable) == least else 0
    if not own_step:  # two glaring values at an ordinary step are two slips, unless most are so
        allowance = min(allowance, float(errors.median()) + OWN_STEP_ALLOWANCE)
    elif len(others) >= least or len(values) < TELLING_EVENTS:
        allowance = max(allowance, OWN_STEP_ALLOWANCE)
    return habits, allowance
