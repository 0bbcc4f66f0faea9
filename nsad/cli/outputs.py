"""Writes a command's result in the format that the file's name asks for."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from nsad.declare.decl import format_decl, parse_rule
from nsad.errors import NsadError
from nsad.log.eventlog import EventLog
from nsad.log.write import writer
from nsad.report.tables import cases_table, log_with_flags

if TYPE_CHECKING:
    from nsad.detection.detector import Detector
    from nsad.detection.result import Result

TABLES = (*writer.TABLE_SUFFIXES, ".csv.gz")
XES = (".xes", ".xes.gz")
LOGS = (*TABLES, *XES)
RULES = (*TABLES, ".decl")
FINDINGS = (*LOGS, ".html")
MODELS = (".nsad",)


def check(path: Path, suffixes: tuple[str, ...], *inputs: Path | str | None) -> None:
    """Refuses, before the long work, a file that could not be written or that is an input."""
    target = path.expanduser().resolve()
    sources = [Path(source).expanduser() for source in inputs if source]
    if target.exists() and any(source.exists() and source.samefile(target) for source in sources):
        raise NsadError(f"Cannot write '{path}': it is an input too. Choose another name.")
    if not _ends(path, *suffixes):
        raise NsadError(f"Cannot write '{path}': end the name in one of {', '.join(suffixes)}.")
    if not target.parent.is_dir():
        raise NsadError(f"Cannot write '{path}': there is no folder '{target.parent}'.")
    if not os.access(target.parent, os.W_OK):
        raise NsadError(f"Cannot write '{path}': its folder is read-only.")


def write_rules(mined: pd.DataFrame, path: Path) -> None:
    if _ends(path, ".decl"):
        writer.write_bytes(format_decl(map(parse_rule, mined["rule"])).encode(), path)
    else:
        writer.write_table(mined, path)


def write_findings(
    title: str, log: EventLog, findings: "Result", model: "Detector", path: Path
) -> None:
    if _ends(path, ".html"):
        writer.write_bytes(_report(title, findings, model).encode(), path)
    elif _ends(path, *XES):
        writer.write_log(log_with_flags(log, findings), path)
    else:
        writer.write_table(cases_table(findings), path)


def _report(title: str, result: "Result", model: "Detector") -> str:
    from nsad.feedback.verdicts import Verdict
    from nsad.report.html import html_report
    from nsad.report.overview import OpenFindings, Overview
    from nsad.report.why import Why

    ids = result.log.case_ids
    verdicts = {ids[case]: Verdict(word) for case, word in result.assessment.verdicts.items()}
    overview = Overview(OpenFindings(result), verdicts, partial(Why.of, result))
    return html_report(title, overview, model.settings, satisfiability=model.satisfiability)


def _ends(path: Path, *suffixes: str) -> bool:
    return path.name.lower().endswith(suffixes)
