"""What fine-tuning would take in, and the button that starts it."""

import streamlit as st

from nsad.ui.shared import steps, text
from nsad.ui.shared.progress import TRAINER
from nsad.workspace.project import Project
from nsad.workspace.records import Recipe, Run
from nsad.workspace.runs import is_outdated


def introduce(project: Project) -> None:
    decisions, verdicts = _counts(project)
    if decisions:
        st.write(
            f"**Your {text.count(decisions, 'decision')} already "
            f"{'holds' if decisions == 1 else 'hold'}:** the flags changed as you decided. "
            "Fine-tuning teaches decisions to the network, so that the errors of the allowed cases "
            "fall as well. That clears no further case."
        )
    else:
        text.notice("Nothing is decided yet, so rare but legitimate cases may be flagged too.")
        steps.RULES.button("Tick rules", primary=False)
    if verdicts:
        st.write(
            f"**Fine-tuning learns from your {text.count(verdicts, 'verdict')}.** It clears the "
            "cases judged legitimate. Where several verdicts agree, it flags or clears their like."
        )
    else:
        st.caption("Fine-tuning also learns from verdicts on the cases that nsad was trained on.")


def offer(project: Project, run: Run | None, recipe: Recipe) -> bool:
    """Returns whether the latest run is already of this recipe."""
    material = " and ".join(
        text.count(number, noun)
        for number, noun in zip(_counts(project), ("decision", "verdict"), strict=True)
        if number
    )
    if run and is_outdated(run):
        text.notice("An earlier nsad trained this model. Training learns the log anew.", "warn")
    elif run and run.recipe.trains_like(recipe):
        if material:
            text.notice(f"Done. The model has learnt from {material}.", "good")
        steps.RESULTS.button("Next: see the results")
        return True
    if not TRAINER.is_making(project, recipe):
        anew = not run or is_outdated(run) or run.recipe.settings != recipe.settings
        label = "Learn the log" if anew else "Forget the withdrawn decisions and verdicts"
        label = f"Fine-tune with {material}" if material else label
        with st.container(horizontal=True):
            st.button(label, type="primary", on_click=TRAINER.start, args=[project, recipe])
            if run:
                steps.RESULTS.button("Skip to the results", primary=False)
    return False


def _counts(project: Project) -> tuple[int, int]:
    """Of the decisions, and of the verdicts that can be learnt from."""
    verdicts = project.verdicts.in_force(project.first_log.log).judgements()
    return len(project.decisions.register().decisions), len(verdicts)
