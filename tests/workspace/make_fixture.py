"""Writes the current format's fixture: `python -m tests.workspace.make_fixture`.

Run it once for a new format version, and keep the older files as they are.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from nsad.declare.rule import Rule
from nsad.feedback.decisions import SignOff, Tick
from nsad.progress import ignore_progress
from nsad.storage.project_format import FORMAT_VERSION
from nsad.workspace.project_store import EXPORT_SUFFIX, ProjectStore
from nsad.workspace.records import Recipe
from nsad.workspace.runs import score, train
from nsad.workspace.verdicts import VerdictStore
from tests.logs import log_of

FIXTURES = Path(__file__).with_name("fixtures")
RULE = Rule("Response", ("Rush", "Approve"))
NORMAL = ["Order", "Approve", "Ship", "Pay"]
RUSH = ["Order", "Rush", "Ship", "Approve", "Pay"]
TRACES = {
    **{f"normal-{number}": NORMAL for number in range(200)},
    **{f"rush-{number}": RUSH for number in range(3)},
    "paid-first": ["Pay", "Order", "Approve", "Ship"],
    "rush-unapproved": ["Order", "Rush", "Ship", "Pay"],
    "unapproved": ["Order", "Ship", "Pay"],
}


def make_project(store):
    """A project with something in every table."""
    log = log_of(TRACES)
    anomalous = [trace not in (NORMAL, RUSH) for trace in TRACES.values()]
    labels = pd.DataFrame({"case": list(TRACES), "anomalous": anomalous})
    project = store.create("orders.csv", log, title="Orders", labels=labels)
    signed = SignOff("Process owner", "Rush orders are approved afterwards")
    project.decisions.decide(Tick(RULE, sign_off=signed))
    train(project, Recipe(register=project.decisions.register()), ignore_progress)
    unapproved = np.flatnonzero(log.case_ids == "unapproved")
    VerdictStore(project.database).record(log, unapproved, "anomaly", "Nobody approved it")
    later = {case: TRACES[case] for case in ("normal-0", "unapproved")}
    project.add_log("later.csv", log_of(later))
    score(project, project.latest_run(), project.logs()[1], ignore_progress)
    return project


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        exported = make_project(ProjectStore(Path(folder))).database.export()
    FIXTURES.mkdir(exist_ok=True)
    (FIXTURES / f"project-v{FORMAT_VERSION}{EXPORT_SUFFIX}").write_bytes(exported)
