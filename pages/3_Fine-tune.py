import streamlit as st

from nsad.ui.fine_tune.recipe import choose_recipe
from nsad.ui.shared import steps, text
from nsad.ui.shared.progress import TRAINER, explain_stop, training_figures, watch
from nsad.ui.shared.shell import page

with page(steps.FINE_TUNE) as visit:
    project = visit.require_project()
    job, run, rules = TRAINER.training(project), project.latest_run(), list(project.approvals())
    if rules:
        st.write(
            "Fine-tuning teaches nsad that cases which follow these rules are legitimate. "
            "Anything else wrong in them stays flagged, and so does a case that breaks a rule."
        )
        text.show(text.bullets(rule.sentence for rule in rules))
    else:
        text.notice("No rule is ticked yet, so rare but legitimate cases may be flagged too.")
        steps.RULES.button("Tick rules", primary=False)

    recipe = choose_recipe(project, run)
    up_to_date = run is not None and run.recipe.trains_like(recipe)
    if up_to_date:
        if rules:
            text.notice(f"Done. The model has learnt {text.count(len(rules), 'rule')}.", "good")
        steps.RESULTS.button("Next: see the results")
    elif not TRAINER.is_making(project, recipe):
        label = (
            f"Fine-tune with {text.count(len(rules), 'rule')}" if rules else "Train without rules"
        )
        st.button(label, type="primary", on_click=TRAINER.start, args=[project, recipe])

    if job and job.active:
        watch(project, job, rules)
    elif run and up_to_date:
        training_figures(job if job and job.state == "done" else None, rules, run.satisfiability)
    else:
        explain_stop(job)
