"""What a tick approves: the causes that the cases of its rule share."""

from collections.abc import Collection

from nsad.declare.checking import RARE_SHARE, check
from nsad.declare.rule import Rule
from nsad.detection.assessment import Assessment
from nsad.detection.findings import rule_in
from nsad.log.eventlog import EventLog, Integers

# A path may have two or three ways through it. A repetition needs the majority, or a few cases
# that are paid twice would approve that.
SHARED, SHARED_REPETITION = 1 / 3, 1 / 2
MOST_CASES_EXPLAINED = 100


def shared_causes(log: EventLog, assessment: Assessment, cases: Integers) -> tuple[str, ...]:
    """Whether these cases are flagged does not matter, since next month's may be."""
    if not len(cases):
        return ()
    some = cases[:: -(-len(cases) // MOST_CASES_EXPLAINED)]
    foreseen = assessment.explainer.flow_causes(log, assessment.cuts, some)
    return shared_among_found(log, assessment, cases, foreseen)


def shared_among_found(
    log: EventLog, assessment: Assessment, cases: Integers, further: Collection[str] = ()
) -> tuple[str, ...]:
    """Without `further` causes it is quick, and has all that bear on this log's flags."""
    found = assessment.findings[assessment.findings["index"].isin(cases)]
    causes = {*found["cause"], *further}
    rules = {cause: rule for cause in sorted(causes) if (rule := rule_in(cause))}
    breaking = check(log.take(cases), list(rules.values())).violated.sum(axis=1)
    counts = found["cause"].value_counts().to_dict() | dict(zip(rules, breaking, strict=True))
    rare_path = len(cases) <= RARE_SHARE * len(log)

    def is_shared(cause: str) -> bool:
        rule, count = rules.get(cause), counts[cause]
        if rule and rule.count > 1:
            return count > SHARED_REPETITION * len(cases)
        if rare_path and rule and rule == Rule("Absence", rule.activities[:1]):
            # A step that hardly happens elsewhere is part of a rare path, even if it is optional.
            elsewhere = assessment.explainer.flow.having(rule.activities[0]) - count
            return count >= max(min(2, len(cases)), min(elsewhere, SHARED * len(cases)))
        return count >= max(SHARED * len(cases), min(2, len(cases)))

    return tuple(filter(is_shared, sorted(causes)))
