"""Decisions and verdicts in the forms that callers have them: files, tables and lists."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from nsad.declare.decl import parse_rule, read_decl
from nsad.declare.rule import Rule
from nsad.errors import NsadError
from nsad.feedback.decisions import Allowance, Register, Requirement, Tick
from nsad.feedback.register_file import canonical_cause, read_register
from nsad.feedback.verdict_file import read_verdicts
from nsad.log.eventlog import EventLog
from nsad.log.read.options import quoted

Rules: TypeAlias = Iterable[Rule | str] | Path | str  # such as ["Init[A]"], or a .decl file
Allowed: TypeAlias = Iterable[str] | Register | pd.DataFrame | Path | str  # causes, or their table
Verdicts: TypeAlias = Mapping[str, str] | pd.DataFrame | Path | str  # by case id, or their table


def as_rules(rules: Rules) -> list[Rule]:
    if isinstance(rules, Path | str):
        return read_decl(rules)
    return [rule if isinstance(rule, Rule) else parse_rule(rule) for rule in rules]


def as_register(ticks: Rules, allow: Allowed, require: Rules) -> Register:
    if isinstance(allow, pd.DataFrame | Path | str):
        allow = read_register(allow)
    elif not isinstance(allow, Register):
        allow = Register().adding(*(Allowance(canonical_cause(cause)) for cause in allow))
    ticked = Register().adding(*map(Tick, as_rules(ticks)), *map(Requirement, as_rules(require)))
    return ticked.adding(*allow.decisions)


def as_verdicts(verdicts: Verdicts | None, log: EventLog | None = None) -> dict[str, str]:
    if verdicts is None:
        return {}
    if isinstance(verdicts, Mapping):
        verdicts = pd.DataFrame(list(verdicts.items()), columns=["case", "verdict"])
    judged = read_verdicts(verdicts)
    if judged and log and not log.case_ids.isin(judged).any():
        raise NsadError(f"None of the judged cases is in this log: {quoted(judged)}.")
    return judged
