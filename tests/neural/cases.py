"""Encoded cases written as strings, a letter to an activity."""

import numpy as np

from nsad.log.eventlog import Traces
from nsad.neural.encoding import EDGE, FIRST_NAME

SIZES = [FIRST_NAME + 26]


def encoded(traces):
    rows = [[EDGE, *(FIRST_NAME + ord(step) - ord("a") for step in one), EDGE] for one in traces]
    return Traces.from_lengths(np.concatenate(rows)[:, None], np.array([len(one) for one in rows]))


def spelled(cases):
    steps = (cases[index][1:-1, 0] for index in range(len(cases)))
    return ["".join(chr(code - FIRST_NAME + ord("a")) for code in one) for one in steps]
