"""Compares flags with labels. Nothing in training or thresholding may use this."""

from dataclasses import dataclass

import pandas as pd

from nsad.errors import NsadError
from nsad.evaluation.injection import NORMAL
from nsad.log.eventlog import CASE
from nsad.log.read.options import quoted
from nsad.log.read.raw_table import as_categories
from nsad.log.read.reader import read_table
from nsad.log.read.source import Source

# In order of preference: our own export holds the analyst's verdict beside the detector's kind.
_LABEL_COLUMNS = ("verdict", "label", "anomaly", "anomalous", "is_anomaly", "is anomaly", "kind")
_NORMAL_WORDS = (NORMAL, "legitimate", "ok", "none", "false", "no", "n", "0")
_UNSURE_WORDS = ("unsure", "unknown", "?", "na", "n/a", "nan")


@dataclass(frozen=True)
class Metrics:
    precision: float
    recall: float
    f1: float
    cases: int  # how many were both scored and labelled


def read_labels(source: Source) -> pd.DataFrame:
    """The file's labelled rows, with the id as `case` and a boolean `anomalous`."""
    frame = read_table(source).frame.rename(columns=str.lower)
    ids = min((name for name in frame if CASE in name), key=len, default=None)
    label = next((name for name in _LABEL_COLUMNS if name in frame), None)
    if ids is None or label is None:
        raise NsadError(
            "A labels file needs the columns 'case' and 'label' (or 'kind'), "
            f"but this one has {quoted(frame.columns, 10)}."
        )
    words = as_categories(frame[label]).astype(str).str.lower()
    labels = frame.assign(
        case=as_categories(frame[ids]).astype(str), anomalous=~words.isin(_NORMAL_WORDS)
    )[words.notna() & ~words.isin(_UNSURE_WORDS)]
    if labels["anomalous"].all():
        raise NsadError(
            f"No case is labelled normal in the column '{label}'. "
            "Mark the normal ones 'normal', 'false' or '0'."
        )
    labels = labels.drop_duplicates([CASE, "anomalous"]).reset_index(drop=True)
    if twice := list(labels[CASE][labels[CASE].duplicated()]):
        raise NsadError(f"Some cases are labelled both normal and anomalous: {quoted(twice)}.")
    return labels


def measure(cases: pd.DataFrame, labels: pd.DataFrame) -> Metrics:
    """Case-level figures over the labelled cases. A share of nothing counts as 0.

    `labels` come from `read_labels`, or from injection (`kind` is "normal" or the anomaly).
    """
    anomalous = labels["anomalous"] if "anomalous" in labels else labels["kind"] != NORMAL
    both = cases[[CASE, "flagged"]].merge(labels[[CASE]].assign(anomalous=anomalous))
    if both.empty:
        raise NsadError(
            f"The labels name no case of this log: they have {quoted(labels[CASE], 2)}, "
            f"and the log has {quoted(cases[CASE], 2)}."
        )
    hits = int((both["flagged"] & both["anomalous"]).sum())
    flags, anomalies = int(both["flagged"].sum()), int(both["anomalous"].sum())
    return Metrics(
        precision=hits / max(flags, 1),
        recall=hits / max(anomalies, 1),
        f1=2 * hits / max(flags + anomalies, 1),
        cases=len(both),
    )
