"""How a case's findings are numbered, in their list and at their events."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from nsad.detection.findings import rule_in
from nsad.detection.result import OPEN
from nsad.report.lineup import Place

LEGEND = "⚑ marks the step that a finding is about, and ↔ the other step that it involves."


@dataclass(frozen=True, eq=False)
class Marks:
    findings: pd.DataFrame  # of one case, as they are listed

    @property
    def places(self) -> list[Place]:
        return [Place(*row) for row in self.findings[list(Place._fields)].to_numpy().tolist()]

    @property
    def columns(self) -> list[str]:
        """Those that the findings' rules speak of."""
        rules = filter(None, map(rule_in, self.findings["cause"]))
        return [column for rule in rules for column in rule.columns]

    def sign(self, blamed: Iterable[int], involved: Iterable[int] = ()) -> str:
        """`⚑1 ✓2 ↔3 `, for findings by their place in the list. A lone one needs no number."""
        signs = [("⚑" if self._is_open(at) else "✓", at) for at in blamed]
        signs += [("↔", at) for at in involved]
        numbered = len(self.findings) > 1
        return "".join(
            f"{sign}{at + 1 if numbered else ''}\N{NO-BREAK SPACE}" for sign, at in signs
        )

    def style(self, blamed: list[int], involved: list[int]) -> str:
        if any(map(self._is_open, blamed)):
            return "deviation"
        return "settled" if blamed else "partner" if involved else ""

    def _is_open(self, at: int) -> bool:
        return bool(self.findings["closed_by"].iloc[at] == OPEN)
