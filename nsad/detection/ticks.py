"""What a tick approves: the causes that the cases of its rule share."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache

from nsad.declare.checking import RARE_SHARE, check
from nsad.declare.conditions import Among
from nsad.declare.rule import Rule
from nsad.detection.assessment import Assessment
from nsad.detection.explanation import Explainer
from nsad.detection.findings import rule_in
from nsad.detection.perspectives.values import ValueNorms
from nsad.log.eventlog import EventLog, Integers

# A path may have two or three ways through it. A repetition needs the majority, or a few cases
# that are paid twice would approve that.
SHARED, MAJORITY = 1 / 3, 1 / 2
EVENTS_EXPLAINED = 300  # a cause that a third of the cases have shows in a few of them
_ANY = "Any "


def shared_causes(log: EventLog, assessment: Assessment, cases: Integers) -> tuple[str, ...]:
    """Whether these cases are flagged does not matter, since next month's may be."""
    if not len(cases):
        return ()
    subsample = cases[:: -(-log.traces.lengths[cases].sum() // EVENTS_EXPLAINED)]
    foreseen = assessment.explainer.flow_causes(log, assessment.cuts, subsample)
    return shared_among_found(log, assessment, cases, foreseen)


def shared_among_found(
    log: EventLog, assessment: Assessment, cases: Integers, further: Collection[str] = ()
) -> tuple[str, ...]:
    """Without `further` causes it is quick, and has all that bear on this log's flags."""
    found = assessment.findings[assessment.findings["index"].isin(cases)]
    causes = {*found["cause"], *further}
    rules = {cause: rule for cause in sorted(causes) if (rule := rule_in(cause))}
    path = log.take(cases)
    breaking = check(path, list(rules.values())).violated.sum(axis=1)
    counts = found["cause"].value_counts().to_dict() | dict(zip(rules, breaking, strict=True))
    rare_path = len(cases) <= RARE_SHARE * len(log)

    def is_shared(cause: str) -> bool:
        rule, count = rules.get(cause), counts[cause]
        if rule and rule.count > 1:
            return count > MAJORITY * len(cases)
        if rare_path and rule and rule == Rule("Absence", rule.activities[:1]):
            # A step that hardly happens elsewhere is part of a rare path, even if it is optional.
            elsewhere = assessment.explainer.flow.having(rule.activities[0]) - count
            return count >= max(min(2, len(cases)), min(elsewhere, SHARED * len(cases)))
        return count >= max(SHARED * len(cases), min(2, len(cases)))

    own_staff = _own_values(path, assessment.explainer) if rare_path else set()
    particular = set(filter(is_shared, causes)) - causes_under(own_staff, causes)
    return tuple(sorted(particular | own_staff))


def causes_under(allowed: Collection[str], causes: Iterable[str]) -> set[str]:
    """Those that a tick's list allows: by name, or as any value at their step."""
    wide = any(one.startswith(_ANY) for one in allowed)
    return {one for one in causes if one in allowed or (wide and _any_value(one) in allowed)}


def _own_values(path: EventLog, explainer: Explainer) -> set[str]:
    """A path may have people of its own at an ordinary step, and a few cases cannot show them all.

    That takes several names, each seldom seen at that step outside the path, in most
    of the path's cases.
    """
    staff = defaultdict[tuple[str, str], list[int]](list)
    counts = ValueNorms.learn(path, explainer.attributes).counts
    for attribute, step, value, cases in counts.to_numpy().tolist():
        ordinary = len(path) <= explainer.naming.usual * explainer.flow.having(step)
        if ordinary and SHARED * explainer.values.having(attribute, step, value) <= cases:
            staff[attribute, step].append(cases)
    return {
        f"{_ANY}{attribute} for {step}"
        for (attribute, step), cases in staff.items()
        if len(cases) > 1 and sum(cases) > MAJORITY * len(path)
    }


@lru_cache(maxsize=4096)
def _any_value(cause: str) -> str:
    rule = rule_in(cause)
    if rule and rule.template == "Absence" and isinstance(rule.activation, Among):
        return f"{_ANY}{rule.activation.field.column} for {rule.activities[0]}"
    return _ANY + cause.removeprefix("Unusual ")
