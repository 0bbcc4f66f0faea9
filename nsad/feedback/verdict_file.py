"""Verdicts from a table with `case` and `verdict`, such as Review's download."""

import pandas as pd

from nsad.errors import NsadError
from nsad.feedback.text_table import read_text_table
from nsad.feedback.verdicts import JUDGEMENTS, UNSURE
from nsad.log.read.options import quoted
from nsad.log.read.source import Source


def read_verdicts(source: Source | pd.DataFrame) -> dict[str, str]:
    """By case id, anomaly or legitimate. Blank and unsure rows teach nothing, and are left out."""
    table = read_text_table(source, ["case", "verdict"])
    words = table["verdict"].str.lower()
    if len(unknown := table["verdict"][~words.isin(["", *JUDGEMENTS])]):
        raise NsadError(
            f"'{unknown.iloc[0][:80]}' in row {unknown.index[0]} is not a verdict. "
            f"Write {quoted(JUDGEMENTS)}, or leave it blank."
        )
    judged = table.assign(verdict=words)[~words.isin(["", UNSURE])]
    if len(nameless := judged.index[judged["case"] == ""]):
        raise NsadError(f"The verdict in row {nameless[0]} has no case.")
    judged = judged.drop_duplicates(["case", "verdict"])
    if twice := list(judged["case"][judged["case"].duplicated()]):
        raise NsadError(f"Some cases are judged both anomaly and legitimate: {quoted(twice)}.")
    return dict(zip(judged["case"], judged["verdict"], strict=True))
