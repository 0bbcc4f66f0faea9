import pytest

from nsad.errors import NsadError
from nsad.feedback.verdict_file import read_verdicts
from nsad.log.read.source import Upload


def read(rows):
    return read_verdicts(Upload("verdicts.csv", f"case,flagged,Verdict,comment\n{rows}\n".encode()))


def test_only_anomalies_and_legitimate_cases_are_kept():
    rows = "007,true,Anomaly,\n7,true,legitimate,ok\nNA,true,anomaly,\n8,true,unsure,\n9,false,,hm"
    assert read(rows) == {"007": "anomaly", "7": "legitimate", "NA": "anomaly"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,true,anomaly,\n2,true,Fraud,", "'Fraud' in row 3"),
        ("1,true,anomaly,\n1,true,legitimate,", "both anomaly and legitimate: '1'"),
        (",true,anomaly,", "row 2 has no case"),
    ],
)
def test_an_unclear_verdict_is_named(rows, message):
    with pytest.raises(NsadError, match=message):
        read(rows)
