"""What the detector asks of a perspective that needs no network."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Protocol, Self, TypeVar

import pandas as pd

from nsad.log.eventlog import EventLog
from nsad.log.window import Cuts

Check = TypeVar("Check", bound=Any)


class Perspective(Protocol):
    @classmethod
    def fit(cls, log: EventLog, amounts: Sequence[str]) -> Self:
        """Learns what is usual. `amounts` are the numeric columns that the user chose."""

    def findings(self, log: EventLog, cuts: Cuts) -> pd.DataFrame:
        """A `findings_table`, in which no case's rows depend on the other cases.

        A weight is the natural log of the factor by which the limit is passed, so above zero.
        """

    def recount(self, log: EventLog) -> Self:
        """The same limits, with the counts of this log as their evidence."""

    @classmethod
    def total(cls, parts: Sequence[Self]) -> Self:
        """The recounts of the parts of a log as that of the whole."""

    def to_json(self) -> dict[str, Any]:
        """All that it learnt, with the constants that `findings` uses."""

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self: ...


def summed(parts: Iterable[Sequence[Check]], *counts: str) -> list[Check]:
    """Each part lists the same checks. Gives those, with the fields of these names added up."""
    return [
        replace(same[0], **{name: sum(getattr(one, name) for one in same) for name in counts})
        for same in zip(*parts, strict=True)
    ]
