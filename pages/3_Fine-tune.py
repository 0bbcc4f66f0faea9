from nsad.ui.fine_tune.lessons import show_lessons
from nsad.ui.fine_tune.offer import introduce, offer
from nsad.ui.fine_tune.recipe import choose_recipe
from nsad.ui.rules.rule_card import Rulebook
from nsad.ui.shared import steps
from nsad.ui.shared.progress import TRAINER, explain_stop, training_figures, watch
from nsad.ui.shared.shell import page

with page(steps.FINE_TUNE) as visit:
    project = visit.require_project()
    job, run = TRAINER.training(project), project.latest_run()
    introduce(project)
    recipe = choose_recipe(project, run)
    rules = recipe.register.required_rules
    up_to_date = offer(project, run, recipe)

    if job and job.active:
        watch(project, job, rules)
    else:
        if not up_to_date:
            explain_stop(job)
        if run and run.recipe.verdicts:
            show_lessons(Rulebook.of(project))
        if run and up_to_date:
            finished = job if job and job.state == "done" else None
            training_figures(project, finished, rules, run.satisfiability)
