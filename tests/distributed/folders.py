"""Logs as folders, and results to compare."""

import numpy as np
import pandas as pd


def spread(events, path, files=5):
    """Writes the rows in their order, so that a case may lie in several files."""
    path.mkdir()
    for number, rows in enumerate(np.array_split(np.arange(len(events)), files)):
        events.iloc[rows].to_parquet(path / f"part.{number + 8}.parquet", index=False)
    return path


def assert_same(found, expected):
    """Cases may come in another order, and 32-bit sums may round otherwise."""
    found, expected = (
        table.sort_values("case", kind="stable", ignore_index=True) for table in (found, expected)
    )
    pd.testing.assert_frame_equal(found, expected, rtol=1e-4, atol=1e-6)
