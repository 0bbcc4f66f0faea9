"""CSV. Arrow's own writer would quote every text."""

from collections.abc import Iterable
from typing import IO

import pandas as pd

from nsad.log.write.text import as_text, batches, joined, write_all


def write_csv(frames: Iterable[pd.DataFrame], file: IO[bytes]) -> None:
    for number, frame in enumerate(frames):
        if number == 0:
            file.write(",".join(_escaped(pd.Series(frame.columns, dtype=str))).encode() + b"\n")
        cells = [as_text(column, _escaped) for _, column in frame.items()]
        for rows in batches(frame):
            lines = joined(*(column[rows] for column in cells), between=",", nulls="replace")
            write_all(joined(lines, "\n"), file)


def _escaped(text: pd.Series) -> pd.Series:
    formula = text.str.match(r"\s*'*[=+\-@]") & ~text.str.fullmatch(r"[+-]?[\d.]*")
    text = text.mask(formula, "'" + text)
    # Semicolons and tabs split cells in some locales, and could start a formula there.
    return text.mask(text.str.contains('[",;\t\r\n]'), '"' + text.str.replace('"', '""') + '"')
