"""A cause in plain words: what happens in its cases, where its rule says what should."""

from nsad.declare.rule import Rule
from nsad.declare.wording import describe_limit, how_often, provisos, span
from nsad.detection.findings import rule_in

_AFTER = ("Not Response", "Not Precedence", "Not Succession")
_DIRECTLY_AFTER = ("Not Chain Response", "Not Chain Precedence", "Not Chain Succession")
_FORBIDDEN = {
    "Absence": "A case has {a}",
    "Not Init": "A case starts with {a}",
    "Not End": "A case ends with {a}",
    **dict.fromkeys(["Not Responded Existence", "Not Co-Existence"], "A case has both {a} and {b}"),
    **dict.fromkeys(_AFTER, "{b} comes after {a}"),
    **dict.fromkeys(_DIRECTLY_AFTER, "{b} comes directly after {a}"),
}
_LACKING = {
    "Existence": "A case has no {a}",
    "Init": "A case does not start with {a}",
    "End": "A case does not end with {a}",
    "Responded Existence": "A case has {a} but no {b}",
    "Response": "{a} is not followed by {b}",
    "Alternate Response": "{a} is not followed by its own {b}",
    "Chain Response": "{a} is not directly followed by {b}",
    "Precedence": "{b} happens without {a} before it",
    "Alternate Precedence": "{b} happens without its own {a} before it",
    "Chain Precedence": "{b} happens without {a} directly before it",
}
_LATE = {
    "Response": "{b} does not follow {a} within {limit}",
    "Precedence": "{b} happens without {a} in the {last} before it",
    "Chain Precedence": "The step before {b} is not {a}, or is more than {limit} earlier",
}


def describe_cause(cause: str) -> str:
    rule = rule_in(cause)
    if rule is None:
        return f"{cause}."
    return f"{said}." if (said := _breach(rule)) else f"A case breaks this rule: {rule.sentence}"


def _breach(rule: Rule) -> str:
    """Empty where only the rule's own sentence is exact."""
    names = {"a": f"'{rule.activities[0]}'", "b": f"'{rule.activities[-1]}'"}
    template, time = rule.template, rule.time
    if rule.links and rule.activation:
        return ""
    if rule.count > 1:
        repeated = template == "Absence" and not rule.conditioned
        return f"{names['a']} happens more than {how_often(rule.count - 1)}" if repeated else ""
    if time and time.least and not rule.target and template in _AFTER + _DIRECTLY_AFTER:
        directly = ", with no step in between" if template in _DIRECTLY_AFTER else ""
        return f"{names['b']} comes {describe_limit(time, names['a'])}{directly}"
    if template in _FORBIDDEN:
        return _FORBIDDEN[template].format(**names) + provisos(rule)
    if time and time.has_deadline and not (time.least or rule.target):
        limit = span(time.most, time.unit)
        return _LATE.get(template, "").format(**names, limit=limit, last=limit.removeprefix("1 "))
    return "" if rule.conditioned else _LACKING.get(template, "").format(**names)
