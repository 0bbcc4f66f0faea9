"""When and where a cause shows, as the pages and the report tell it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from nsad.analysis.shares import percent
from nsad.analysis.why import PERIOD, Exposure, sentence
from nsad.detection.result import Result

NO_BLAME = "Where something concentrates does not show what causes it, and blames nobody."
NOTHING_STANDS_OUT = "No period, person or attribute stands out beyond chance."
_MOST_SENTENCES = 8


@dataclass(frozen=True, eq=False)
class Why:
    exposure: Exposure
    found: int  # cases with a finding of the cause

    @classmethod
    def of(cls, result: Result, cause: str) -> Self:
        """Of all its findings: allowing a cause does not change where it happens."""
        cases = np.flatnonzero(result.cases_of(result.findings[result.findings["cause"] == cause]))
        return cls(Exposure.of_cause(result.log, cause, cases, result.assessment.cuts), len(cases))

    @property
    def extent(self) -> str:
        did, could = self.exposure.did.sum(), self.exposure.could.sum()
        among = f"the {could:,} {'case' if could == 1 else 'cases'} where it could"
        fewer = f" It is a finding in {self.found:,} of them." if self.found < did else ""
        return f"Happens in {did:,} of {among} ({percent(did / max(could, 1))}).{fewer}"

    @cached_property
    def over_time(self) -> pd.DataFrame:
        return self.exposure.over_time()

    @property
    def sentences(self) -> tuple[list[str], list[str]]:
        """The strongest of each factor and the deepest lull, and then the others."""
        factors = self._factors
        kinds = factors.assign(lull=factors["share"] < factors["share_elsewhere"])
        first = kinds.drop_duplicates(["factor", "lull"]).head(_MOST_SENTENCES)
        others = factors.drop(first.index)
        return [*map(sentence, first.itertuples())], [*map(sentence, others.itertuples())]

    @property
    def in_brief(self) -> str:
        """For beside the chart, which shows the periods already."""
        others = self._factors[self._factors["factor"] != PERIOD]
        rows = (others if len(others) else self._factors).itertuples()
        return next(map(sentence, rows), NOTHING_STANDS_OUT)

    @cached_property
    def _factors(self) -> pd.DataFrame:
        return self.exposure.factors()
