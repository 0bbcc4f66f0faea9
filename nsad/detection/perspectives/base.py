"""What the detector asks of a perspective that needs no network."""

from collections.abc import Sequence
from typing import Any, Protocol, Self

import pandas as pd

from nsad.log.boundaries import Cuts
from nsad.log.eventlog import EventLog


class Perspective(Protocol):
    @classmethod
    def fit(cls, log: EventLog, amounts: Sequence[str]) -> Self:
        """Learns what is usual. `amounts` are the numeric columns that the user chose."""

    def findings(self, log: EventLog, cuts: Cuts) -> pd.DataFrame:
        """A `findings_table`, in which no case's rows depend on the other cases.

        A weight is the natural log of the factor by which the limit is passed, so above zero.
        """

    def to_json(self) -> dict[str, Any]:
        """All that it learnt, with the constants that `findings` uses."""

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self: ...
