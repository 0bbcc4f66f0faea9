"""Logs that record several steps of one activity, such as its start and its completion."""

import numpy as np
import pandas as pd

from nsad.log.eventlog import ACTIVITY, CASE, DURATION, TIMESTAMP
from nsad.log.read.options import LIFECYCLES, ChoiceNeeded, quoted
from nsad.log.read.raw_table import as_categories, sample_of

_STARTS = {"start", "started", "begin"}
_COMPLETES = {"complete", "completed", "end", "ended", "finish", "finished"}
_OTHER_STEPS = {
    "schedule", "assign", "reassign", "suspend", "resume", "withdraw", "autoskip", "manualskip",
    "ate_abort", "pi_abort", "unknown", "abort_activity", "abort_case", "abort", "aborted",
    "scheduled", "assigned", "suspended", "resumed", "withdrawn",
}  # fmt: skip
_PAIRED_SHARE = 0.95  # a stray abort is no reason to make every start an event


def holds_transitions(column: pd.Series, cases: pd.Series | None) -> bool:
    """Whether all values are steps, and some case has both a start and a complete."""
    known = sample_of(column).str.lower().isin(_STARTS | _COMPLETES | _OTHER_STEPS)
    if cases is None or known.empty or not known.all():
        return False
    steps = as_categories(column)
    started, completed = (pd.Index(cases[_among(steps, s)]) for s in (_STARTS, _COMPLETES))
    return not started.intersection(completed).empty


def suitable_lifecycle(column: pd.Series) -> str:
    steps = as_categories(column)
    starts, completes = _among(steps, _STARTS), _among(steps, _COMPLETES) | steps.isna()
    if not completes.any() and steps.cat.categories.str.lower().nunique() == 1:
        return "ignore"
    return "merge" if (starts | completes).mean() >= _PAIRED_SHARE else "combine"


def apply_lifecycle(
    events: pd.DataFrame, column: str, choice: str
) -> tuple[pd.DataFrame, list[str]]:
    """The ordered `events` under one of `LIFECYCLES`."""
    steps = as_categories(events[column])
    starts, completes = _among(steps, _STARTS), _among(steps, _COMPLETES) | steps.isna()
    if choice == "merge" and completes.all():
        return events, []
    if choice == "ignore":
        note = _note(f"Every row is an event of its activity, whatever '{column}' says", choice)
        return events, [note] if len(steps.cat.categories) > 1 else []
    events = events.drop(columns=column)  # or reading our export would apply it a second time
    if choice == "combine":
        return _combine(events, steps.mask(completes), column)
    if choice != "start" and TIMESTAMP in events and starts.any():
        events = events.assign(**{DURATION: _durations(events, starts, completes)})
    if choice == "merge":
        return _merge(events, steps, starts, completes)
    kept = starts if choice == "start" else completes
    if not kept.any():
        question = f"No row is a '{choice}': '{column}' holds {quoted(steps.cat.categories)}."
        raise ChoiceNeeded(question, "lifecycle", (c for c in LIFECYCLES if c != choice))
    said = f"Only rows for the {'start' if choice == 'start' else 'completion'} of work are read."
    return events[kept], [_note(f"{said} The other rows ({(~kept).sum():,}) are left out", choice)]


def joined(names: pd.Series, suffixes: pd.Series) -> pd.Series:
    """`name+suffix`, as XES classifiers spell it; the name alone where there is no suffix."""
    width = len(suffixes.cat.categories) + 1
    codes, pairs = pd.factorize(names.cat.codes.astype(int) * width + suffixes.cat.codes + 1)
    first = pd.Categorical.from_codes(pairs // width, dtype=names.dtype).astype(str)
    second = pd.Categorical.from_codes(pairs % width - 1, dtype=suffixes.dtype).astype(str)
    spelled = (pd.Series(first) + "+" + pd.Series(second)).fillna(pd.Series(first))
    return as_categories(spelled).take(codes).set_axis(names.index)


def is_joined(names: pd.Series, suffixes: pd.Series) -> bool:
    """Whether the names are joined with their suffixes already, as in nsad's own output."""
    pairs = pd.DataFrame({"name": names, "suffix": suffixes}).dropna().drop_duplicates()
    return all(f"+{suffix}" in name for name, suffix in pairs.itertuples(index=False))


def _note(said: str, choice: str) -> str:
    return f"{said} (--lifecycle {choice})."


def _combine(events: pd.DataFrame, steps: pd.Series, column: str) -> tuple[pd.DataFrame, list[str]]:
    if steps.isna().all():
        return events, []
    events = _named_with(events, steps)
    said = (
        f"Each stage of an activity counts as an activity of its own: the stage in '{column}' is "
        f"added to its name, as in '{events[ACTIVITY][steps.notna()].iloc[0]}'"
    )
    plain = ". A completion keeps the plain name" if steps.isna().any() else ""
    return events, [_note(said + plain, "combine")]


def _named_with(events: pd.DataFrame, steps: pd.Series) -> pd.DataFrame:
    return events.assign(**{ACTIVITY: joined(events[ACTIVITY], steps)})


def _among(steps: pd.Series, spellings: set[str]) -> pd.Series:
    return steps.isin([step for step in steps.cat.categories if step.lower() in spellings])


def _durations(events: pd.DataFrame, starts: pd.Series, completes: pd.Series) -> pd.Series:
    """For each complete, the time since the earliest start of its activity that is still open."""
    work = events.groupby([CASE, ACTIVITY], observed=True, sort=False).ngroup().to_numpy()
    order = np.argsort(work, kind="stable")
    work, opens, closes = work[order], starts.to_numpy()[order], completes.to_numpy()[order]
    balance = pd.Series(opens.astype(int) - closes).groupby(work).cumsum()
    unmatched = -balance.groupby(work).cummin().clip(upper=0)  # completes that had no start
    matched = closes & (unmatched == unmatched.groupby(work).shift(fill_value=0)).to_numpy()
    used = opens & (
        pd.Series(opens).groupby(work).cumsum() <= pd.Series(matched).groupby(work).transform("sum")
    )
    times = events[TIMESTAMP]
    spans = times.array[order[matched]] - times.array[order[used]]
    return pd.Series(spans, events.index[order[matched]]).reindex(events.index)


def _merge(
    events: pd.DataFrame, steps: pd.Series, starts: pd.Series, completes: pd.Series
) -> tuple[pd.DataFrame, list[str]]:
    """Within a case, an activity's n-th complete stands for its n-th start too."""
    by_work = [events[CASE].cat.codes, events[ACTIVITY].cat.codes]
    completions = completes.groupby(by_work).transform("sum")
    merged = starts & (starts.groupby(by_work).cumsum() <= completions)
    ever_completed = np.isin(by_work[1], by_work[1][completes])
    unfinished = ~merged & ~completes & ever_completed
    said = "The rows for an activity's start and its completion are read as one event."
    notes = [_note(f"{said} Pairs of such rows: {merged.sum():,}", "merge")]
    if unfinished.any():
        events = _named_with(events, steps.where(unfinished))
        notes.append(
            f"Rows that are no completion and are not paired with one ({unfinished.sum():,}) stay "
            f"events of their own, named like '{events[ACTIVITY][unfinished].iloc[0]}'."
        )
    return events[~merged], notes
