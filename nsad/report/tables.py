"""Findings as rows, for CSV and Excel, and as case attributes, for XES."""

from collections.abc import Mapping

import pandas as pd

from nsad.detection.result import Result
from nsad.feedback.verdicts import Verdict
from nsad.log.eventlog import CASE, EventLog

COLUMNS = [CASE, "score", "flagged", "kind", "position", "reason"]


def cases_table(findings: Result, verdicts: Mapping[str, Verdict] | None = None) -> pd.DataFrame:
    """Every case in log order, plus `verdict` and `comment` if verdicts (by case id) are given."""
    table = findings.cases[COLUMNS]
    if verdicts is None:
        return table
    judgements = {case: verdict.judgement for case, verdict in verdicts.items()}
    comments = {case: verdict.comment for case, verdict in verdicts.items()}
    return table.assign(
        verdict=[judgements.get(case, "") for case in table[CASE]],
        comment=[comments.get(case, "") for case in table[CASE]],
    )


def log_with_flags(
    log: EventLog, findings: Result, verdicts: Mapping[str, Verdict] | None = None
) -> EventLog:
    """The log with each case's row of `cases_table` as the case attributes `nsad:score` etc."""
    flags = cases_table(findings, verdicts).drop(columns=CASE).add_prefix("case:nsad:")
    per_event = flags.iloc[log.traces.owners].set_index(log.events.index)
    return EventLog(log.events.assign(**per_event), log.notes)


def findings_rows(result: Result) -> pd.DataFrame:
    """`case, cause, kind, position, reason` for each open finding."""
    found = result.open_findings.reset_index(drop=True)
    found[CASE] = result.log.case_ids.take(found["index"])
    return found[[CASE, "cause", "kind", "position", "reason"]]
