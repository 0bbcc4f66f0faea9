"""A result in a few numbers, which add up over the parts of a log."""

from collections import Counter
from dataclasses import dataclass, field, fields

from nsad.detection.result import Result


@dataclass(frozen=True)
class Totals:
    cases: int = 0
    flagged: int = 0
    allowed: int = 0  # cleared by decisions or verdicts
    cut: int = 0  # by the export, and not flagged
    causes: Counter[str] = field(default_factory=Counter)  # of the open findings

    @classmethod
    def of(cls, result: Result) -> "Totals":
        masks = result.flagged, result.allowed, ~result.assessment.cuts.whole & ~result.flagged
        flagged, allowed, cut = (int(mask.sum()) for mask in masks)
        return cls(len(result.log), flagged, allowed, cut, Counter(result.causes.to_dict()))

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))
