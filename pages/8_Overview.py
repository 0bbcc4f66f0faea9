from nsad.ui.overview import screen
from nsad.ui.review.state import choose_log
from nsad.ui.shared import steps
from nsad.ui.shared.naming import names_choice
from nsad.ui.shared.readiness import require_outcome, require_run
from nsad.ui.shared.shell import page
from nsad.workspace.views.exports import Export
from nsad.workspace.views.naming import names_of
from nsad.workspace.views.overview import overview_of

with page(steps.OVERVIEW) as visit:
    project = visit.require_project()
    run = require_run(project, aside=True)
    outcome = require_outcome(project, run, choose_log(project))
    names_choice(project)
    overview, names = overview_of(project, outcome), names_of(project)
    screen.headline(overview, Export(project, run, outcome), names)
    screen.topics(overview, outcome, names)
