"""The findings as one HTML file that opens anywhere and fetches nothing."""

from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from typing import NamedTuple

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from nsad.detection.cause_wording import describe_cause
from nsad.detection.result import Result
from nsad.detection.settings import LossWeights, Settings
from nsad.feedback.decisions import Allowance, Requirement, SignOff, label, subject_of
from nsad.feedback.verdicts import ANOMALY, Verdict
from nsad.log.eventlog import Integers
from nsad.report.changes import closed_cases, flag_changes, verdict_changes
from nsad.report.charts import error_histogram
from nsad.report.columns import columns
from nsad.report.overview import Overview
from nsad.report.why import NO_BLAME
from nsad.report.wording import describe_decision, plain_reason

# Confirmed anomalies are all listed. Other lists are cut, as the downloads hold every case.
MOST_CASES, MOST_BREACHES = 200, 20
_RULES_ON_FIRST_PAGE = 3
_PRINTED_WIDTH = 680  # pixels; a chart is not drawn again for paper


class Listed(NamedTuple):
    case: str
    reasons: list[str]
    verdict: Verdict


class Entry(NamedTuple):
    """Of the register."""

    words: str
    subject: str
    sign_off: SignOff
    allows: int | None  # cases in which it closes a finding
    flags: int | None


def html_report(
    title: str,
    overview: Overview,
    settings: Settings,
    *,
    before: Result | None = None,
    wrong_causes: Mapping[str, SignOff] | None = None,
    satisfiability: Mapping[str, float] | None = None,
    weights: LossWeights | None = None,
    learnt_from: str = "",
    reword: Callable[[str], str] = str,
) -> str:
    """`before` is the same log without decisions or verdicts.

    `wrong_causes` were declared so without a rule to require. `learnt_from` names the model's log
    if it is another. `reword` puts readable names into a sentence.
    """
    found, result, waiting = overview.found, overview.found.result, overview.judged("")
    runs = {"Before the decisions": before, "After": result} if before else {"": result}
    histogram = error_histogram(runs).update_layout(width=_PRINTED_WIDTH)

    def listed(cases: Integers, findings: pd.DataFrame) -> list[Listed]:
        reasons: dict[int, list[str]] = {case: [] for case in cases.tolist()}
        own = findings[findings["index"].isin(cases)]
        for case, finding in zip(own["index"], own.itertuples(), strict=True):
            reasons[case].append(plain_reason(finding))
        return [
            Listed(id, why, overview.verdicts.get(id, Verdict("")))
            for id, why in zip(result.log.case_ids[cases], reasons.values(), strict=True)
        ]

    def worst_breaches(cause: str) -> list[Listed]:
        own = found.breaches[found.breaches["cause"] == cause]
        own = own.sort_values("overshoot", ascending=False, kind="stable").head(MOST_BREACHES)
        return listed(own["index"].to_numpy(), own)

    by_error = np.argsort(-result.scores, kind="stable")
    anomalies = overview.judged(ANOMALY)
    unjudged, others = (
        by_error[cases[by_error]]
        for cases in (found.unusual_cases & waiting, ~waiting & ~anomalies)
    )
    templates = Environment(
        loader=PackageLoader("nsad.report", ""), autoescape=True, undefined=StrictUndefined
    )
    templates.filters |= {"words": reword, "columns": columns}
    return templates.get_template("report.html").render(
        title=title,
        written=datetime.now(UTC),
        version=version("nsad"),
        overview=overview,
        rules_on_first_page=_RULES_ON_FIRST_PAGE,
        no_blame=NO_BLAME,
        learnt_from=learnt_from,
        anomalies=listed(np.flatnonzero(anomalies), result.findings),
        register=list(_register(result, wrong_causes or {})),
        changes=before and flag_changes(before, result),
        taught=verdict_changes(result),
        worst_breaches=worst_breaches,
        unjudged=(listed(unjudged[:MOST_CASES], found.unusual), len(unjudged)),
        others=(listed(others[:MOST_CASES], result.findings), len(others)),
        histogram=histogram.to_html(full_html=False, config={"displayModeBar": False}),
        result=result,
        settings=settings,
        weights=weights,
        satisfiability=satisfiability or {},
    )


def _register(result: Result, wrong_causes: Mapping[str, SignOff]) -> Iterator[Entry]:
    closed = closed_cases(result)
    for one in result.register.decisions:
        subject = subject_of(one)
        allows = None if isinstance(one, Requirement) else len(closed.get(label(one), ()))
        flags = None if isinstance(one, Allowance) else result.causes.get(subject, 0)
        yield Entry(describe_decision(one), subject, one.sign_off, allows, flags)
    for cause, signed in wrong_causes.items():
        words = f"Wrong: {describe_cause(cause)}"
        yield Entry(words, cause, signed, None, result.causes.get(cause, 0))
