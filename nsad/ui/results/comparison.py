"""Before and after."""

import streamlit as st

from nsad.report.changes import flag_changes
from nsad.report.wording import describe_decision
from nsad.ui.shared import text
from nsad.ui.shared.case_list import case_list
from nsad.workspace.project import Project
from nsad.workspace.records import Run
from nsad.workspace.views.outcome import Outcome, scored_outcome
from nsad.workspace.views.overview import open_findings


def _describe(run: Run) -> str:
    recipe, decisions = run.recipe, len(run.recipe.register.decisions)
    taught = text.count(decisions, "decision") if decisions else "no decisions"
    verdicts = "with verdicts, " if recipe.verdicts else ""
    return f"Run {run.id}: {taught}, {verdicts}{recipe.settings.method} method"


def choose_earlier_run(project: Project, run: Run) -> Run | None:
    """Decisions hold at once, so the run itself, as it was made, may be the earlier one."""
    decided_since = project.decisions.register().unsigned != run.recipe.register.unsigned
    runs = reversed(project.runs())
    earlier = {other.id: other for other in runs if other.id < run.id or decided_since}
    if not earlier:
        return None
    start = project.pretrained_run(run.recipe)
    ids = list(earlier)
    chosen = st.selectbox(
        "Compare with",
        ids,
        ids.index(start.id) if start and start.id in earlier else 0,
        lambda id: _describe(earlier[id]),
        key=f"compare-{project.id}-{run.id}-{decided_since}",
        width=330,
    )
    return earlier[chosen]


def headline(before: Outcome | None, after: Outcome) -> None:
    counts = {"Flagged now": after.flagged}
    if before:
        cleared, newly_flagged = flag_changes(before.result, after.result)
        counts |= {
            "Flagged before": before.flagged,
            "Cleared": cleared,
            "Newly flagged": newly_flagged,
        }
    if (breaching := open_findings(after).breaching_cases).any():
        counts["Break a rule"] = breaching
    for label, cases in counts.items():
        st.metric(label, f"{cases.sum():,}", width="content")
    if after.cut.any():
        help = "They may go on after the export ends, or have begun before. That alone flags none."
        st.metric("May be incomplete", f"{after.cut.sum():,}", help=help, width="content")


def changed_cases(before: Outcome, after: Outcome) -> None:
    cleared, newly_flagged = flag_changes(before.result, after.result)
    if cleared.any():
        st.subheader("Cleared cases", anchor=False)
        case_list(after, cleared, "Cleared", "cleared", earlier=before)
    if newly_flagged.any():
        st.subheader("Newly flagged cases", anchor=False)
        case_list(after, newly_flagged, "Newly flagged", "newly-flagged")
    if not (cleared.any() or newly_flagged.any()):
        text.notice("No flag changed: the same cases are flagged before and after.")


def run_history(project: Project) -> None:
    rows = [
        (
            _describe(run),
            text.moment(run.time),
            scored_outcome(project, run).flagged.sum(),
            text.bullets(map(describe_decision, run.recipe.register.decisions)),
        )
        for run in reversed(project.runs())
    ]
    text.show(text.table(["Run", "Finished", "Flagged", "Fine-tuned with"], rows))
