"""A part of a log: some of its cases, each of them whole."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from nsad.log.eventlog import EventLog, Floats, Integers, Mask
from nsad.log.read.options import ReadOptions
from nsad.log.stacking import joined


class Part(NamedTuple):
    """A tuple, whose size Dask can tell, and without the caches that a log gathers."""

    events: pd.DataFrame
    options: ReadOptions
    first_rows: Integers  # by case, where the files first name it

    def as_log(self) -> EventLog:
        return EventLog(self.events, options=self.options)

    def take(self, cases: Mask | Integers) -> "Part":
        indices = np.arange(len(self.first_rows))[cases]
        return Part(self.as_log().take(indices).events, self.options, self.first_rows[indices])


def reunited(parts: Sequence[Part]) -> EventLog:
    """Their cases in the order of the files."""
    log = joined([part.as_log() for part in parts])
    return log.take(np.argsort(np.concatenate([part.first_rows for part in parts])))


def draws_of(ids: pd.Index) -> Floats:
    """For each case a number from 0 to 1 that looks random, and depends on its id alone."""
    return (pd.util.hash_array(ids.to_numpy(object), categorize=False) >> 11) / 2**53
