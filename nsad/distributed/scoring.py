"""Scoring part by part."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

import pandas as pd

from nsad.detection.detector import Detector
from nsad.distributed.cluster import Spread
from nsad.distributed.parts import Part
from nsad.distributed.sampling import Sample
from nsad.distributed.survey import Survey
from nsad.distributed.ticks import TickedCases, new_ticks
from nsad.feedback.decisions import Register
from nsad.report.tables import cases_table, findings_rows
from nsad.report.totals import Totals
from nsad.storage.model_file import dump_model, restore_model


class Scored(NamedTuple):
    cases: pd.DataFrame
    findings: pd.DataFrame
    totals: Totals


def score(
    parts: Spread[Part],
    survey: Survey,
    detector: Detector,
    register: Register,
    verdicts: Mapping[str, str],
) -> Iterator[Scored]:
    register = detector.register.adding(*register.decisions)
    if new_ticks(register):
        ticked = TickedCases.fetch(register, parts, survey, Sample.at_random(survey))
        register = ticked.pinned(register, detector, survey)
    return parts.each("Scoring", partial(_score, dump_model(detector), survey, register, verdicts))


def _score(
    model: bytes, survey: Survey, register: Register, verdicts: Mapping[str, str], part: Part
) -> Scored:
    detector = restore_model(model).with_workload(survey.workload)
    result = detector.score(part.as_log(), register, verdicts, survey.window)
    return Scored(cases_table(result), findings_rows(result), Totals.of(result))
