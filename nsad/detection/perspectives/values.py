"""Names what the network doubts in a step's resource, or in another of its values."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from nsad.declare.conditions import activation
from nsad.declare.rule import Rule
from nsad.detection.findings import evidence
from nsad.log.eventlog import RESOURCE, EventLog, Integers

NO_VALUE = ""


@dataclass(frozen=True, eq=False)
class ValueNorms:
    counts: pd.DataFrame  # attribute, step, value, cases

    @classmethod
    def learn(cls, log: EventLog, attributes: Sequence[str]) -> "ValueNorms":
        empty = pd.DataFrame({"attribute": [], "step": [], "value": [], "cases": []})
        tables = [_count(log, attribute) for attribute in attributes]
        return cls(pd.concat(tables, ignore_index=True) if tables else empty)

    @classmethod
    def total(cls, parts: Sequence["ValueNorms"]) -> "ValueNorms":
        """The counts of the cases of all these parts together."""
        counts = pd.concat([part.counts for part in parts])
        return cls(counts.groupby(["attribute", "step", "value"], as_index=False).sum())

    def having(self, attribute: str, step: str, value: str) -> int:
        return self._cases.get((attribute, step, value), 0)

    def one_offs(self, attribute: str, step: str) -> int:
        """How many values a single case has at this step."""
        return self._one_offs.get((attribute, step), 0)

    def median(self, attribute: str, step: str) -> float:
        """Of the cases that each value has at this step."""
        return self._medians.get((attribute, step), 0)

    @cached_property
    def _medians(self) -> dict[tuple[str, str], float]:
        return self.counts.groupby(["attribute", "step"])["cases"].median().to_dict()

    @cached_property
    def _cases(self) -> dict[tuple[str, str, str], int]:
        return self.counts.set_index(["attribute", "step", "value"])["cases"].to_dict()

    @cached_property
    def _one_offs(self) -> dict[tuple[str, str], int]:
        return self.counts[self.counts["cases"] == 1].value_counts(["attribute", "step"]).to_dict()


def value_names(log: EventLog, attribute: str) -> tuple[Integers, list[str]]:
    """For each event a code, and the value behind each code."""
    codes, names = log.categories(attribute)
    return np.where(codes < 0, len(names), codes), [*names, NO_VALUE]


def describe_value(
    attribute: str, step: str, value: str, cases: int, among: int
) -> tuple[str, str]:
    """The cause and the reason for a value that `cases` of the step's `among` have."""
    cause = (
        f"No {attribute} for {step}"
        if value == NO_VALUE
        else str(Rule("Absence", (step,), activation=activation(attribute).is_(value)))
    )
    return cause, f"{_statement(attribute, step, value)}. {evidence(cases, among, step)}"


def describe_value_in_context(attribute: str, step: str, value: str) -> tuple[str, str]:
    """The same for a value that is common at its step."""
    reason = (
        f"{_statement(attribute, step, value)}, which is unusual beside the case's other values."
    )
    return f"Unusual {attribute} for {step}", reason


def _statement(attribute: str, step: str, value: str) -> str:
    if value == NO_VALUE:
        return f"'{step}' has no {attribute}"
    return (
        f"'{step}' {'was done by' if attribute == RESOURCE else f'has the {attribute}'} '{value}'"
    )


def _count(log: EventLog, attribute: str) -> pd.DataFrame:
    codes, names = value_names(log, attribute)
    pairs = log.traces.values.astype(np.int64) * len(names) + codes
    once_a_case = pd.unique(pairs * len(log) + log.traces.owners) // len(log)
    pairs, cases = np.unique(once_a_case, return_counts=True)
    steps, values = np.divmod(pairs, len(names))
    return pd.DataFrame(
        {
            "attribute": attribute,
            "step": pd.Index(log.activities).take(steps),
            "value": pd.Index(names).take(values),
            "cases": cases,
        }
    )
