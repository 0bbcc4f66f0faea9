import pandas as pd
import pytest

from nsad.errors import NsadError
from nsad.evaluation.metrics import Metrics, measure, read_labels
from nsad.log.read.source import Upload


def labels(text):
    return read_labels(Upload("labels.csv", text.encode()))


def flags(**cases):
    return pd.DataFrame({"case": list(cases), "flagged": list(map(bool, cases.values()))})


def test_figures_match_a_count_by_hand_and_leave_out_unlabelled_cases():
    known = labels("case,kind\ne,normal\nd,late\nc,skip\nb,normal\na,skip\nf,\ngone,skip\n")
    found = measure(flags(a=1, b=1, c=0, d=0, e=0, f=1, g=1), known)
    assert found == Metrics(precision=1 / 2, recall=1 / 3, f1=2 / 5, cases=5)


def test_no_flags_and_no_anomalies_is_no_error():
    assert measure(flags(a=0), labels("case,kind\na,normal\n")) == Metrics(0, 0, 0, 1)


@pytest.mark.parametrize(
    "text",
    [
        "case,kind\n007,normal\nNA,skip\n",
        "\ufeffCase ID;Label\r\n007; Normal \r\nNA;Anomaly\r\n",
        "case:concept:name\tanomaly\n007\t0\n007\t0\nNA\t1\n",
        "case,anomalous\n007,FALSE\nNA,TRUE\n",
        "case,kind,verdict\n007,order,legitimate\nNA,,anomaly\n7,missing,unsure\n",
    ],
)
def test_labels_as_people_save_them(text):
    assert labels(text)[["case", "anomalous"]].to_numpy().tolist() == [["007", False], ["NA", True]]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("case,activity\na,Pay\n", "needs the columns"),
        ("case,label\na,good\nb,bad\n", "No case is labelled normal"),
        ("case,label\na,normal\na,skip\n", "both normal and anomalous: 'a'"),
        ("case,label\nx,normal\n", "no case of this log"),
    ],
)
def test_unusable_labels_are_refused_by_cause(text, cause):
    with pytest.raises(NsadError, match=cause):
        measure(flags(a=1), labels(text))
