"""Every rule that a log supports, as a table."""

import re
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nsad.declare.checking import RARE_SHARE
from nsad.declare.mining.counting import BINARY, UNARY
from nsad.declare.mining.ranking import Survey
from nsad.declare.rule import Rule, spell
from nsad.log.eventlog import EventLog, Integers

DEFAULT_MAX_SUPPORT = RARE_SHARE
DEFAULT_MIN_CONFIDENCE = 0.8
# Two activities that never meet make eight true rules, so 2,000 activities make 30 million.
MAX_RULES = 250_000

_SHAPES = BINARY + UNARY
_SYMMETRIC = np.array([shape.symmetric for shape in BINARY])
_ONE_TRIGGER = np.array([shape.triggers == 1 for shape in BINARY])
_ANCHOR, _PARTNER = "ANCHOR", "PARTNER"


def mine(
    log: EventLog,
    max_support: float = DEFAULT_MAX_SUPPORT,
    min_confidence: float = DEFAULT_MIN_CONFIDENCE,
    limit: int = MAX_RULES,
) -> pd.DataFrame:
    """`rule, support, confidence, activated, fulfilled, sentence`, most useful first.

    Past `limit`, each activity keeps its best rules, and `attrs["left_out"]` counts the rest.
    """
    survey = Survey(log, max_support, min_confidence)
    quota = max(1, limit // max(1, survey.wanted.sum()))
    blocks, found = [np.zeros((6, 0), dtype=np.int64)], 0
    for anchor in np.flatnonzero(survey.wanted).tolist():
        rows = np.hstack(list(_rules_of(survey, anchor)))
        found += rows.shape[1]
        rows = rows if found <= limit else rows[:, :quota]
        places = np.arange(rows.shape[1])
        blocks.append(np.vstack([rows, np.full_like(places, anchor), places]))
    table = np.hstack(blocks)
    table = table if found <= limit else table[:, table[-1] < quota]
    anchors, places = table[-2:]
    # An activity's second rule says little that its first did not, so the best of each lead.
    order = np.lexsort((places, -survey.priority()[anchors] / (1 + places) ** 2))
    partners, shapes, activated, fulfilled, anchors, _ = table[:, order]
    spelled = [spell(name) for name in log.activities]
    frame = pd.DataFrame(
        {
            "rule": _write(str, spelled, shapes, anchors, partners),
            "support": activated / len(log),
            "confidence": fulfilled / activated,
            "activated": activated,
            "fulfilled": fulfilled,
            "sentence": _write(
                lambda rule: rule.sentence, log.activities, shapes, anchors, partners
            ),
        }
    )
    left_out = found - len(frame)
    if conditioned := list(_with_conditions(survey)):
        frame = pd.concat([pd.DataFrame(conditioned, columns=frame.columns), frame])
        frame = frame.reset_index(drop=True)
    frame.attrs["left_out"] = left_out
    return frame


def _with_conditions(survey: Survey) -> Iterator[tuple[str, float, float, int, int, str]]:
    """A row for each rare activity that a condition explains. These say the most, so they lead."""
    names = survey.log.activities
    for anchor in np.argsort(-survey.priority(), kind="stable"):
        if not (survey.wanted[anchor] and survey.conditions.has_columns):
            continue
        best = survey.candidates(anchor)
        for place in np.flatnonzero(_ONE_TRIGGER[best.shapes])[:1]:
            lead = BINARY[best.shapes[place]].rule(names[anchor], names[best.partners[place]])
            if found := survey.conditions.explain(lead):
                rule, good, cases = found.rule, len(found.fulfilling), int(survey.cases[anchor])
                yield str(rule), cases / len(survey.log), good / cases, cases, good, rule.sentence


def _rules_of(survey: Survey, anchor: int) -> Iterator[Integers]:
    """Blocks with the rows partner, shape, activated and fulfilled."""
    found = survey.candidates(anchor)
    mirrored = _SYMMETRIC[found.shapes] & (found.partners < anchor)
    yield np.stack([found.partners, found.shapes, found.activated, found.fulfilled])[:, ~mirrored]
    if survey.max_support == 1:
        fulfilled = survey.census.unary[anchor]
        activated = np.full_like(fulfilled, len(survey.log))
        shapes = len(BINARY) + np.arange(len(UNARY))
        rows = np.stack([np.full_like(shapes, anchor), shapes, activated, fulfilled])
        yield rows[:, survey.passes(activated, fulfilled)]


def _write(
    wording: Callable[[Rule], str],
    names: list[str],
    shapes: Integers,
    anchors: Integers,
    partners: Integers,
) -> pd.Series:
    """The wording of each rule, filled in a column at a time, as there may be very many."""
    texts, column = [], pa.array(names)
    for number, shape in enumerate(_SHAPES):
        rows = shapes == number
        blanks = {_ANCHOR: column.take(anchors[rows]), _PARTNER: column.take(partners[rows])}
        pieces = re.split(f"({_ANCHOR}|{_PARTNER})", wording(shape.rule(_ANCHOR, _PARTNER)))
        texts.append(pc.binary_join_element_wise(*(blanks.get(p, p) for p in pieces), ""))
    places = np.argsort(np.argsort(shapes, kind="stable"))
    return pd.Series(pa.concat_arrays(texts).take(places), dtype=str)
