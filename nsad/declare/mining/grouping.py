"""Hundreds of mined rules describe the same few cases. A behaviour gathers them into one."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from nsad.declare.automaton import Automaton
from nsad.declare.mining.counting import BINARY, fulfilling
from nsad.declare.mining.ranking import Survey
from nsad.declare.mining.rule_table import DEFAULT_MAX_SUPPORT, DEFAULT_MIN_CONFIDENCE
from nsad.declare.rule import Rule
from nsad.log.eventlog import EventLog, Integers, Mask, Traces

# Two rare activities are one behaviour if this share of the cases with either has both.
MIN_OVERLAP = 0.6
MAX_RULES_OF_A_BEHAVIOUR = 30


@dataclass(frozen=True, eq=False)
class Behaviour:
    activities: tuple[str, ...]  # the rare ones that mark it
    rule: Rule  # the one to tick
    equivalents: tuple[Rule, ...]  # other rules on much the same cases, without implied ones
    cases: Integers  # that fulfil the rule
    violating: Integers
    flagged: int  # how many of `cases`
    regularity: float  # from 0 for noise to nearly 1 for a fixed path
    condition: str = ""  # when it happens, as a sentence; a case without it violates the rule

    @property
    def fulfilled(self) -> int:
        return len(self.cases)

    @property
    def activated(self) -> int:
        return len(self.cases) + len(self.violating)


def behaviours(
    log: EventLog,
    max_support: float = DEFAULT_MAX_SUPPORT,
    min_confidence: float = DEFAULT_MIN_CONFIDENCE,
    flagged: Mask | None = None,
) -> list[Behaviour]:
    """The log's rare behaviours, those most worth a look first.

    `flagged`, by case, changes their order and nothing about their rules.
    """
    survey = Survey(log, max_support, min_confidence)
    priority = survey.priority(flagged)
    clusters = sorted(_clusters(survey), key=lambda members: -priority[members].max())
    described = [(members, _best_rules(survey, members)) for members in clusters]
    leads = [
        (members, lead, found)
        for members, found in described
        if (lead := next((f for f in found if f.can_lead), None))
    ]
    judged = _judge(survey, [lead for _, lead, _ in leads])
    gathered = []
    for (members, lead, found), (cases, violating) in zip(leads, judged, strict=True):
        rule, equivalents, condition = lead.rule, _without_implied(lead, found), ""
        if explained := survey.conditions.explain(rule):
            rule, equivalents, condition = explained.rule, (rule, *equivalents), explained.sentence
            cases, violating = explained.fulfilling, explained.violating
        gathered.append(
            Behaviour(
                activities=tuple(log.activities[member] for member in members),
                rule=rule,
                equivalents=equivalents,
                cases=cases,
                violating=violating,
                flagged=0 if flagged is None else int(np.asarray(flagged)[cases].sum()),
                regularity=float(survey.regularity[members].max()),
                condition=condition,
            )
        )
    return gathered


def suggest_rule(log: EventLog, case_index: int) -> Rule | None:
    """A rule that the case fulfils, on its rarest behaviour; None if nothing in it is rare."""
    survey = Survey(log, DEFAULT_MAX_SUPPORT, DEFAULT_MIN_CONFIDENCE)
    codes, trace = log.traces[case_index], log.trace(case_index)
    clusters = [members for members in _clusters(survey) if np.isin(members, codes).any()]
    fulfilled = (
        found.rule
        for members in sorted(clusters, key=lambda members: survey.cases[members].max())
        for found in _best_rules(survey, members)
        if found.can_lead
        and found.anchor in codes
        and found.rule.automaton.accepts(map(found.rule.symbol, trace))
    )
    return next(fulfilled, None)


@dataclass(frozen=True)
class _Found:
    rule: Rule
    anchor: int
    partner: int
    shape: int
    violated: int
    worth: float

    @property
    def can_lead(self) -> bool:
        """With a single trigger, a rule covers the same kind of case in any log."""
        return len(self.rule.triggers) == 1


def _clusters(survey: Survey) -> Iterator[Integers]:
    """The wanted activities, gathered by the cases that they share."""
    both = survey.shared_with_anchors(np.ones(len(survey.occurrences.activity)))
    free = survey.wanted.copy()
    for seed in np.argsort(-survey.priority(), kind="stable"):
        if free[seed]:
            either = survey.cases[seed] + survey.cases - both[seed]
            members = np.flatnonzero(free & (both[seed] >= MIN_OVERLAP * either))
            free[members] = False
            yield members


def _best_rules(survey: Survey, members: Integers) -> list[_Found]:
    names, found = survey.log.activities, []
    for anchor in members:
        best = survey.candidates(anchor)
        # A rule on an optional step of the path would leave the path's other cases without a card.
        worth = best.merit * survey.cases[anchor] ** 2
        columns = (best.partners, best.shapes, best.activated - best.fulfilled, worth)
        for row in zip(*(c[:MAX_RULES_OF_A_BEHAVIOUR].tolist() for c in columns), strict=True):
            found.append(_Found(BINARY[row[1]].rule(names[anchor], names[row[0]]), anchor, *row))
    return sorted(found, key=lambda f: -f.worth)[:MAX_RULES_OF_A_BEHAVIOUR]


def _without_implied(lead: _Found, found: list[_Found]) -> tuple[Rule, ...]:
    """Drops what follows from the lead, or from a stronger rule that no more cases violate."""
    kept: list[_Found] = []
    for new in found:
        if not _implies(lead.rule, new.rule) and not any(_replaces(old, new) for old in kept):
            kept = [old for old in kept if not _replaces(new, old)] + [new]
    return tuple(f.rule for f in kept)


def _replaces(strong: _Found, weak: _Found) -> bool:
    return strong.violated == weak.violated and _implies(strong.rule, weak.rule)


def _implies(strong: Rule, weak: Rule) -> bool:
    swapped = strong.activities == weak.activities[::-1]
    related = swapped or strong.activities == weak.activities
    return related and _automaton_implies(strong.automaton, weak.automaton, swapped)


@cache
def _automaton_implies(strong: Automaton, weak: Automaton, swapped: bool) -> bool:
    return strong.implies(weak.swapped() if swapped else weak)


def _judge(survey: Survey, leads: list[_Found]) -> Iterator[tuple[Integers, Integers]]:
    """For each rule, the cases that fulfil it and those that violate it."""
    occurrences, variants = survey.occurrences, survey.log.traces.variants
    anchors, partners, shapes = (
        np.array([(f.anchor, f.partner, f.shape) for f in leads], dtype=int).reshape(-1, 3).T
    )
    cases_of, groups = _members(variants.of_case), _members(occurrences.activity).take(anchors)
    fulfils = fulfilling(occurrences, shapes[groups.owners], groups.values, partners[groups.owners])
    for lead in range(len(leads)):
        own = slice(*groups.offsets[lead : lead + 2])
        activating = occurrences.variant[groups.values[own]]
        good, bad = activating[fulfils[own]], activating[~fulfils[own]]
        yield np.sort(cases_of.take(good).values), np.sort(cases_of.take(bad).values)


def _members(labels: Integers) -> Traces:
    """For each label, the places that have it."""
    return Traces.from_lengths(np.argsort(labels, kind="stable"), np.bincount(labels))
