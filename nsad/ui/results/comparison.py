"""What changed between two runs."""

import streamlit as st

from nsad.report.changes import changes_per_rule, flag_changes
from nsad.ui.shared import text
from nsad.ui.shared.case_list import case_list
from nsad.workspace.outcome import Outcome, scored_outcome
from nsad.workspace.project import Project
from nsad.workspace.records import Run


def _describe(run: Run) -> str:
    rules = text.count(len(run.recipe.rules), "rule") if run.recipe.rules else "no rules"
    return f"Run {run.id}: {rules}, {run.recipe.settings.method} method"


def choose_earlier_run(project: Project, run: Run) -> Run | None:
    earlier = {other.id: other for other in reversed(project.runs()) if other.id < run.id}
    if not earlier:
        return None
    start = project.pretrained_run(run.recipe)
    ids = list(earlier)
    chosen = st.selectbox(
        "Compare with",
        ids,
        ids.index(start.id) if start and start.id in earlier else 0,
        lambda id: _describe(earlier[id]),
        key=f"compare-{project.id}-{run.id}",
        width=330,
    )
    return earlier[chosen]


def headline(before: Outcome | None, after: Outcome) -> None:
    counts = {"Flagged now": after.flagged}
    if before:
        cleared, newly_flagged = flag_changes(before.findings, after.findings)
        counts |= {
            "Flagged before": before.flagged,
            "Cleared": cleared,
            "Newly flagged": newly_flagged,
        }
    for label, cases in counts.items():
        st.metric(label, f"{cases.sum():,}", width="content")
    if after.cut.any():
        help = "Probably still running, or already begun, at the edges of the export."
        st.metric("Cut by the export", f"{after.cut.sum():,}", help=help, width="content")


def changes(run: Run, before: Outcome, after: Outcome) -> None:
    if run.recipe.rules:
        _changes_by_rule(run, before, after)
    cleared, newly_flagged = flag_changes(before.findings, after.findings)
    if cleared.any():
        st.subheader("Cleared cases", anchor=False)
        case_list(after, cleared, "Cleared", "cleared", earlier=before)
    if newly_flagged.any():
        st.subheader("Newly flagged cases", anchor=False)
        case_list(after, newly_flagged, "Newly flagged", "newly-flagged")
    if not (cleared.any() or newly_flagged.any()):
        text.notice("No flag changed: the two runs flag the same cases.")


def _changes_by_rule(run: Run, before: Outcome, after: Outcome) -> None:
    columns = {
        "sentence": "Rule",
        "covered": "Cases it covers",
        "flagged_before": "Flagged before",
        "cleared": "Cleared",
        "still_flagged": "Flagged now",
        "violated": "Cases that break it",
    }
    table = changes_per_rule(after.log, run.recipe.rules, before.findings, after.findings)
    st.subheader("What each rule changed", anchor=False)
    text.show(text.table(list(columns.values()), table[list(columns)].itertuples(index=False)))
    st.caption("A case that a rule covers stays flagged if something else is wrong in it.")


def run_history(project: Project) -> None:
    rows = [
        (
            _describe(run),
            text.moment(run.time),
            scored_outcome(project, run).flagged.sum(),
            text.bullets(rule.sentence for rule in run.recipe.rules),
        )
        for run in reversed(project.runs())
    ]
    text.show(text.table(["Run", "Finished", "Flagged", "Rules"], rows))
