"""A log's names as the integer codes that the autoencoders read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nsad.errors import NsadError
from nsad.log.eventlog import ACTIVITY, EventLog, Integers, Mask, Traces
from nsad.log.numbers import without_zero_decimals
from nsad.log.window import Cuts

# Every encoded case stands between two marker rows: EDGE where it really starts or ends, OPEN
# where more may have happened out of sight. BLANK is an attribute without a value.
EDGE, OPEN, BLANK, FIRST_NAME = 0, 1, 2, 3


@dataclass(frozen=True)
class Vocabulary:
    """The names seen in training for each encoded column, the activity first."""

    names: dict[str, list[str]]

    @classmethod
    def of(cls, log: EventLog, columns: Sequence[str]) -> "Vocabulary":
        names = {column: _canonical(_factorize(log, column)[1], column) for column in columns}
        return cls({column: sorted(set(spelt)) for column, spelt in names.items()})

    @property
    def sizes(self) -> list[int]:
        return [FIRST_NAME + len(names) for names in self.names.values()]

    @property
    def activities(self) -> list[str]:
        return self.names[ACTIVITY]

    @property
    def attributes(self) -> list[str]:
        return list(self.names)[1:]

    def activity_code(self, activity: str) -> int:
        if activity not in self.activities:
            raise NsadError(f"The model never saw '{activity}'. Train a new model on this log.")
        return FIRST_NAME + self.activities.index(activity)

    def encode(self, log: EventLog, cuts: Cuts) -> Traces:
        """Rows of codes, markers included. Unseen names get codes from `sizes` upwards."""
        offsets = log.traces.offsets + 2 * np.arange(len(log) + 1)
        cases = Traces(np.full((offsets[-1], len(self.names)), EDGE, np.int32), offsets)
        cases.values[offsets[:-1]] = np.where(cuts.already_begun, OPEN, EDGE)[:, None]
        cases.values[offsets[1:] - 1] = np.where(cuts.still_running, OPEN, EDGE)[:, None]
        is_event = event_rows(cases)
        for index, (column, known) in enumerate(self.names.items()):
            codes, names = _factorize(log, column)
            recoded = _recode(names, known, column) + FIRST_NAME
            cases.values[is_event, index] = np.append(recoded, BLANK)[codes]
        return cases


def event_rows(cases: Traces) -> Mask:
    """Which rows are events and not markers."""
    is_event = np.ones(len(cases.values), bool)
    is_event[cases.offsets[:-1]] = is_event[cases.offsets[1:] - 1] = False
    return is_event


def row_positions(cases: Traces) -> Integers:
    """Each row's place in its case: 0 for the start marker, so events count from one."""
    return np.arange(len(cases.values)) - cases.offsets[cases.owners]


def flows_of(cases: Traces) -> Traces:
    """The cases without their attributes."""
    return Traces(cases.values[:, :1], cases.offsets)


def join(*parts: Traces) -> Traces:
    return Traces.from_lengths(
        np.concatenate([part.values for part in parts]),
        np.concatenate([part.lengths for part in parts]),
    )


def _canonical(names: pd.Index, column: str) -> pd.Index:
    return names if column == ACTIVITY else without_zero_decimals(names)


def _recode(names: pd.Index, known: list[str], column: str) -> Integers:
    """A model of format 1 may know `6.0`, or both that and `6`."""
    spelt = pd.Index(known, dtype=str)
    wanted = _canonical(names, column)
    merged, distinct = pd.factorize(_canonical(spelt, column))
    places = distinct.append(wanted.sort_values()).unique().get_indexer(wanted)
    codes = np.append(np.unique(merged, return_index=True)[1], len(known) + np.arange(len(names)))
    exact = spelt.get_indexer(names)
    return np.where(exact >= 0, exact, codes[places])


def _factorize(log: EventLog, column: str) -> tuple[Integers, pd.Index]:
    if column not in log.events:
        raise NsadError(
            f"The model needs the column '{column}', and the log has only: "
            f"{', '.join(map(str, log.events.columns))}."
        )
    codes, names = pd.factorize(log.events[column])
    return codes, pd.Index(names).astype(str)
