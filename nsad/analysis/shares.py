"""Shares of cases, as evidence and in words."""

from typing import Any

import numpy as np

from nsad.log.eventlog import Floats


def percent(share: float) -> str:
    """Never 0% or 100% unless it is."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1:
        return "over 99.9%"
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.03 else f"{share:.0%}"


def fit(hits: Any, cases: Any) -> Floats:
    """The log-likelihood of so many hits at their own rate."""
    return _times_log(hits) + _times_log(cases - hits) - _times_log(cases)


def _times_log(count: Any) -> Floats:
    return np.asarray(count * np.log(np.maximum(count, 1)))
