"""Readable names for activities that a log calls by codes."""

import pandas as pd

from nsad.log.eventlog import ACTIVITY, EventLog

_NAMED_SHARE = 0.9  # of the activities; the others keep their code
_DISTINCT_SHARE = 0.5  # fewer names than this group activities, and do not name them
_WORDIER = 0.5  # a column of other codes differs by less


def readable_names(log: EventLog) -> dict[str, dict[str, str]]:
    """For each column that puts the activities into words, a name of its own for each one."""
    codes, found = pd.Series(log.activities, log.activities), {}
    for column in log.events[log.attributes].select_dtypes("category"):
        pairs = log.events[[ACTIVITY, column]].dropna().drop_duplicates().astype(str)
        names = pairs.drop_duplicates(ACTIVITY, keep=False).set_index(ACTIVITY)[column]
        if (
            len(names) >= _NAMED_SHARE * len(codes)
            and names.nunique() > max(1, _DISTINCT_SHARE * len(codes))
            and _wordiness(names) > _wordiness(codes) + _WORDIER
        ):
            names = names.reindex(codes.index).fillna(codes)
            shared = names.duplicated(keep=False)
            found[column] = names.mask(shared, names + " (" + codes + ")").to_dict()
    return found


def _wordiness(names: pd.Series) -> float:
    """Codes tend to be in capitals, and to hold digits or underscores."""
    return (names != names.str.upper()).mean() - names.str.contains(r"[\d_]").mean()
