"""A finding is one rule that one case breaks. Tables of them have a row for each."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from nsad.declare.decl import parse_rule
from nsad.declare.rule import Rule
from nsad.errors import NsadError

MISSING, UNEXPECTED, REPEATED, ORDER = "missing", "unexpected", "repeated", "order"
ATTRIBUTE, PEOPLE, TIME, AMOUNT, RULE = "attribute", "people", "time", "amount", "rule"

COLUMNS = {
    "index": np.int64,  # of the case in its log
    "cause": str,  # a line of a .decl file, or else a key that is the same in every run
    "kind": str,
    "position": np.int32,  # the one-based event where it shows; for a gap, the event after it
    "partner": np.int32,  # the other event that it involves, or 0
    "reason": str,  # a true sentence about this case, with its evidence
    "weight": float,  # how grave it is
}
_EMPTY = pd.DataFrame(columns=list(COLUMNS)).astype(COLUMNS)


def findings_table(**columns: ArrayLike) -> pd.DataFrame:
    """Takes each of `COLUMNS` by name, or none for an empty table."""
    if not columns:
        return _EMPTY.copy(deep=False)
    return pd.DataFrame({name: columns[name] for name in COLUMNS}).astype(COLUMNS)


def join_findings(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([_EMPTY, *tables], ignore_index=True)


def evidence(cases: int, among: int, step: str = "") -> str:
    """How many of the learnt cases, or of those with this step, do the same."""
    noun = "learnt case" if among == 1 else "learnt cases"
    scope = f" with '{step}'" if step else ""
    return f"That happens in {f'{cases:,}' if cases else 'none'} of {among:,} {noun}{scope}."


def rule_in(cause: str) -> Rule | None:
    """None for a cause that is a key."""
    try:
        return parse_rule(cause)
    except NsadError:
        return None
