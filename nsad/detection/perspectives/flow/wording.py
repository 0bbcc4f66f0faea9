"""What a deviation says about its case, in the log's own words."""

from nsad.detection.findings import MISSING, ORDER, REPEATED, UNEXPECTED, evidence
from nsad.detection.perspectives.flow.blame import Deviation
from nsad.detection.perspectives.flow.breaks import Break, Case
from nsad.detection.perspectives.flow.norms import Norms

MOST_NAMES = 3
_MISPLACED = {
    "Precedence": "{b} came before any {a}.",
    "Response": "{a} came after the last {b}.",
}
_SENTENCES = {
    "Precedence": (MISSING, "{b} happened without {a} before it."),
    "Response": (MISSING, "No {b} followed {a}."),
    "Responded Existence": (MISSING, "The case has {a} but no {b}."),
    "Existence": (MISSING, "The case has no {a}."),
    "Alternate Precedence": (MISSING, "{b} happened without its own {a} before it."),
    "Alternate Response": (MISSING, "{a} was not followed by its own {b}."),
    "Not Response": (ORDER, "{b} came after {a}."),
    "Not Co-Existence": (UNEXPECTED, "The case has both {a} and {b}."),
    "Absence": (UNEXPECTED, "The case has the step {a}."),
    "Not Init": (MISSING, "The case starts with {a}."),
    "Not End": (MISSING, "The case ends with {a}."),
    "Not Chain Succession": (ORDER, "{b} came directly after {a}."),
}


def describe(deviation: Deviation, norms: Norms) -> tuple[str, str]:
    """Its kind and its reason."""
    one = deviation.named_by
    kind, sentence = _SENTENCES[one.template]
    if one.times > 1:
        kind, sentence = REPEATED, f"{{a}} happened {_more_than(one.times - 1)}."
    elif one.template in _MISPLACED and not one.missing:
        kind, sentence = ORDER, _MISPLACED[one.template]
    elif one.template == "Not Chain Succession":
        kind = MISSING if deviation.lacking else _kind_of_transition(one, norms)
    sentence = sentence.format(a=f"'{one.activities[0]}'", b=f"'{one.activities[-1]}'")
    lacking = f" It lacks {_listing(deviation.lacking)}." if len(deviation.lacking) > 1 else ""
    among = _counted_among(one, norms)
    return kind, f"{sentence} {evidence(one.broken, norms.having(among), among)}{lacking}"


def describe_context(case: Case, event: int) -> tuple[str, str]:
    """The cause and the reason for a doubt that no rule on one or two steps accounts for."""
    step, before = case.step(event), case.step(event - 1)
    if not step:
        reason = f"The case ends with '{before}', which is unusual after the steps that it took."
        return f"Unusual end after {before}", reason
    place = f"after '{before}'" if before else "at the start"
    reason = f"'{step}' {place} is unusual together with the other steps of this case."
    return f"Unusual place for {step}", reason


def _counted_among(one: Break, norms: Norms) -> str:
    """The step whose cases could have broken the rule; none if every case could."""
    if one.template == "Existence" or (one.template == "Absence" and one.times == 1):
        return ""
    triggers = () if one.template.startswith("Not") else one.rule.triggers
    return min(triggers or one.activities, key=norms.having)


def _kind_of_transition(one: Break, norms: Norms) -> str:
    first, second = one.activities
    if first == second:
        return REPEATED
    pair = norms.pairs_of(first).get(second)
    return MISSING if pair and 2 * pair.preceded < pair.later else ORDER


def _more_than(times: int) -> str:
    return "more than " + {1: "once", 2: "twice"}.get(times, f"{times} times")


def _listing(steps: tuple[str, ...]) -> str:
    names = [f"'{step}'" for step in steps]
    if len(names) > MOST_NAMES:
        names[MOST_NAMES - 1 :] = [f"{len(names) - MOST_NAMES + 1} more steps"]
    return f"{', '.join(names[:-1])} and {names[-1]}"
