"""The findings as one HTML file that opens anywhere and fetches nothing."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined

from nsad.detection.result import Result
from nsad.detection.settings import LossWeights, Settings
from nsad.feedback.records import Approval, Verdict
from nsad.log.eventlog import EventLog
from nsad.report.changes import changes_per_rule, count_causes, flag_changes
from nsad.report.charts import error_histogram
from nsad.report.tables import cases_table

MOST_CAUSES = 10
MOST_CASES = 2000  # per table; browsers crawl on far longer ones


def html_report(
    title: str,
    log: EventLog,
    findings: Result,
    settings: Settings,
    approvals: Sequence[Approval] = (),
    before: Result | None = None,
    verdicts: Mapping[str, Verdict] | None = None,
    satisfiability: Mapping[str, float] | None = None,
    weights: LossWeights | None = None,
) -> str:
    """`before` holds the same log's findings without the approved rules."""
    cases = cases_table(findings, verdicts or {}).assign(cut=findings.cases["cut"])
    cases = cases.sort_values("score", ascending=False, kind="stable")
    runs = {"Before the rules": before, "After the rules": findings} if before else {"": findings}
    rules = [approval.rule for approval in approvals]
    per_rule = changes_per_rule(log, rules, before or findings, findings)
    templates = Environment(
        loader=PackageLoader("nsad.report", ""), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template("report.html").render(
        title=title,
        written=datetime.now(UTC),
        version=version("nsad"),
        log=log,
        threshold=findings.threshold,
        settings=settings,
        weights=weights,
        satisfiability=satisfiability or {},
        approvals=list(zip(approvals, per_rule.itertuples(), strict=True)),
        changes=before and flag_changes(before, findings),
        histogram=error_histogram(runs).to_html(full_html=False, config={"displayModeBar": False}),
        causes=count_causes(findings),
        flagged=cases[cases["flagged"]],
        judged=cases[~cases["flagged"] & (cases["verdict"] != "")],
        cut=cases[~cases["flagged"] & (cases["cut"] != "")],
        most_causes=MOST_CAUSES,
        most_cases=MOST_CASES,
    )
