"""A project whose findings are written out by hand, so that no test hangs on the network."""

from dataclasses import replace

import numpy as np
import pandas as pd

from nsad.declare.decl import parse_rule
from nsad.detection.detector import Detector
from nsad.detection.findings import findings_table
from nsad.detection.settings import Settings
from nsad.log.read.reader import read_log
from nsad.storage.assessment_file import dump_assessment
from nsad.storage.model_file import dump_model
from nsad.workspace.records import Recipe

DEADLINE = parse_rule("Response[Claim, Pay] | | |0,10,d")
TWICE, UNCHECKED, RUSHED = "Absence2[Pay]", "Precedence[Check, Pay]", "Absence[Rush]"
# The steps with their days, and the amount.
CASES = {
    **{f"usual-{number}": ("Claim:0 Check:1 Pay:2", 100 + number) for number in range(200)},
    "late": ("Claim:0 Check:1 Pay:12", 500),
    "later": ("Claim:0 Check:1 Pay:15", 9000),
    "latest": ("Claim:0 Check:1 Pay:20", 700),
    **{f"twice-{number}": ("Claim:0 Check:1 Pay:2 Pay:3", 50) for number in range(3)},
    **{f"rush-{number}": ("Claim:0 Rush:1 Check:2 Pay:3", 50) for number in range(2)},
    "unchecked": ("Claim:0 Pay:2", 50),
    "both": ("Claim:0 Pay:2 Pay:3", 50),
}
# Case, cause, kind, position, partner, reason, weight in thresholds.
FINDINGS = [
    *((f"twice-{n}", TWICE, "repeated", 4, 3, "Paid again.", 9 - n) for n in range(3)),
    *((f"rush-{n}", RUSHED, "unexpected", 2, 0, "Rushed.", 3 - n / 2) for n in range(2)),
    ("unchecked", UNCHECKED, "missing", 2, 0, "Never checked.", 4),
    ("both", UNCHECKED, "missing", 2, 0, "Never checked.", 3.5),
    ("both", TWICE, "repeated", 3, 2, "Paid again.", 2),
]


def claims_log():
    rows = [
        (case, step, pd.Timestamp("2024-01-01") + pd.Timedelta(days=at % 200 + int(day)), amount)
        for at, (case, (trace, amount)) in enumerate(CASES.items())
        for step, day in (one.split(":") for one in trace.split())
    ]
    return read_log(pd.DataFrame(rows, columns=["case", "activity", "timestamp", "amount"]))


def make_project(store):
    project = store.create("claims.csv", claims_log(), title="Claims")
    log = project.first_log.log
    detector = Detector.pretrain(log, Settings())
    assessment = detector.assess(log)
    names = ["index", "cause", "kind", "position", "partner", "reason", "weight"]
    columns = dict(zip(names, map(list, zip(*FINDINGS, strict=True)), strict=True))
    columns["index"] = log.case_ids.get_indexer(columns["index"])
    columns["weight"] = np.array(columns["weight"]) * assessment.threshold
    scores = np.zeros_like(assessment.scores)
    np.maximum.at(scores, columns["index"], columns["weight"])
    assessment = replace(
        assessment, findings=findings_table(**columns), scores=scores, normal_traces=[log.trace(0)]
    )
    project.add_run(Recipe(), {}, dump_model(detector), dump_assessment(assessment))
    return project
