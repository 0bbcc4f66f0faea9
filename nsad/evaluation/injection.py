"""Plants labelled anomalies in any event log."""

from collections.abc import Container, Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from random import Random
from typing import NamedTuple

import numpy as np
import pandas as pd

from nsad.evaluation.anomalies import NOLLE_KINDS, Anomaly, Case, Source
from nsad.evaluation.flows import Trace
from nsad.log.eventlog import ACTIVITY, CASE, OFFSET, RESOURCE, TIMESTAMP, EventLog, Floats, Traces

NORMAL = "normal"
RANDOM_ACTIVITIES = tuple(f"Random activity {number}" for number in range(1, 15))
DRAWS_PER_KIND = 30


class LabelledLog(NamedTuple):
    log: EventLog
    labels: pd.DataFrame  # in log order: case, kind, positions (one-based, space-separated)


def all_normal(log: EventLog) -> LabelledLog:
    return LabelledLog(log, pd.DataFrame({CASE: log.case_ids, "kind": NORMAL, "positions": ""}))


class Planted(NamedTuple):
    kind: str
    case: Case
    positions: list[int]


class Injector:
    """Collects deviations case by case, then builds the changed log in one pass.

    A change of control flow that gives a `legitimate` trace (by default, any trace of the log)
    is drawn again, since no detector could tell it from a normal case.
    """

    def __init__(
        self,
        log: EventLog,
        seed: int = 0,
        legitimate: Container[Trace] | None = None,
        foreign_steps: Sequence[str] = RANDOM_ACTIVITIES,
    ) -> None:
        if legitimate is None:
            _, examples = np.unique(log.traces.variants.of_case, return_index=True)
            legitimate = {tuple(log.trace(index)) for index in examples}
        self._log = log
        self._source = Source(log, Random(seed), foreign_steps)
        self._legitimate = legitimate
        self._planted: dict[int, Planted] = {}

    def plant(self, cases: Iterable[int], kinds: Mapping[str, Anomaly] = NOLLE_KINDS) -> None:
        """Gives each case one anomaly of a random kind. A case that no kind fits stays normal."""
        for index in cases:
            if planted := self._draw(self._source.case(index), kinds):
                self._planted[index] = planted

    def result(self) -> LabelledLog:
        labels = all_normal(self._log).labels
        labels.loc[list(self._planted), "kind"] = [each.kind for each in self._planted.values()]
        labels.loc[list(self._planted), "positions"] = [
            " ".join(str(position + 1) for position in each.positions)
            for each in self._planted.values()
        ]
        cases = {index: each.case for index, each in sorted(self._planted.items())}
        return LabelledLog(_replace_cases(self._log, cases) if cases else self._log, labels)

    def _draw(self, case: Case, kinds: Mapping[str, Anomaly]) -> Planted | None:
        for kind in self._source.rng.sample(list(kinds), len(kinds)):
            for _ in range(DRAWS_PER_KIND):
                deviation = kinds[kind](case, self._source)
                if deviation and self._deviates(deviation[0], case):
                    return Planted(kind, *deviation)
        return None

    def _deviates(self, changed: Case, original: Case) -> bool:
        trace, before = (tuple(event.activity for event in case) for case in (changed, original))
        is_new = trace not in ((), before) and trace not in self._legitimate
        return is_new or any(event.wrong_person for event in changed)


def inject(
    log: EventLog,
    share: float,
    kinds: Mapping[str, Anomaly] = NOLLE_KINDS,
    seed: int = 0,
    legitimate: Container[Trace] | None = None,
) -> LabelledLog:
    """The log with an anomaly in a random `share` of its cases, as an `Injector` plants them."""
    injector = Injector(log, seed, legitimate)
    chosen = np.random.default_rng(seed).choice(len(log), round(share * len(log)), replace=False)
    injector.plant(chosen.tolist(), kinds)
    return injector.result()


def _replace_cases(log: EventLog, cases: Mapping[int, Case]) -> EventLog:
    """`cases` must be in log order."""
    indices = np.array(list(cases))
    new_events = [event for case in cases.values() for event in case]
    lengths = log.traces.lengths.copy()
    lengths[indices] = [len(case) for case in cases.values()]
    rows = Traces.from_lengths(np.empty(lengths.sum(), np.int64), lengths)
    untouched = np.setdiff1d(np.arange(len(log)), indices)
    new_rows = rows.events_of(indices)
    rows.values[rows.events_of(untouched)] = log.traces.events_of(untouched)
    rows.values[new_rows] = [event.row for event in new_events]

    events = log.events.iloc[rows.values].reset_index(drop=True)
    origins = np.repeat(log.traces.offsets[:-1], lengths)
    for name in _case_attributes(log):
        events[name] = log.events[name].array[origins]
    names = [event.activity for event in new_events]
    activities = events[ACTIVITY].array.add_categories(sorted({*names} - {*log.activities}))
    activities[new_rows] = names
    events[ACTIVITY] = activities.remove_unused_categories()
    people = pd.Series([event.wrong_person for event in new_events], new_rows).dropna()
    if len(people):
        events.loc[people.index, RESOURCE] = people.tolist()
    if TIMESTAMP in events:
        places = np.concatenate(
            [_places_in_time(cases[at], range(*log.traces.offsets[at : at + 2])) for at in cases]
        )
        events.loc[new_rows, TIMESTAMP] = _times_at(log, places)
        if OFFSET in events:
            events.loc[new_rows, OFFSET] = log.events[OFFSET].array[places.astype(int)]
    return log.with_events(events)


def _case_attributes(log: EventLog) -> list[str]:
    """The columns that never change within a case, so that a borrowed event must take them on."""
    first = log.traces.offsets[:-1][log.traces.owners]
    columns = {name: log.events[name].array for name in log.attributes}
    return [CASE, *(name for name, values in columns.items() if values.equals(values[first]))]


def _places_in_time(case: Case, rows: range) -> Floats:
    """Events that kept their order keep their times, and the others lie evenly between them.

    So sorting by time keeps the planted order, and no wait elsewhere gives the case away.
    """
    matcher = SequenceMatcher(None, [event.row for event in case], rows, autojunk=False)
    ends = {rows[0]: 0, rows[-1]: len(case) - 1}  # only an end may have the time of that end
    kept = {0: rows[0], len(case) - 1: rows[-1]} | {
        at: row
        for start, source, size in matcher.get_matching_blocks()
        for at, row in enumerate(rows[source : source + size], start)
        if ends.get(row, at) == at
    }
    known = sorted(kept)
    return np.interp(range(len(case)), known, [kept[at] for at in known])


def _times_at(log: EventLog, places: Floats) -> pd.Series:
    times = log.events[TIMESTAMP].array
    before, after = times[np.floor(places).astype(int)], times[np.ceil(places).astype(int)]
    return before + ((after - before) * (places % 1)).floor("s")
