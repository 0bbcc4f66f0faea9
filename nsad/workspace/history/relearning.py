"""Learning again from a period of the history, when the process has changed."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from nsad.errors import NsadError
from nsad.progress import OnProgress, ignore_progress
from nsad.workspace.history.scorer import days_of
from nsad.workspace.project import Project
from nsad.workspace.records import Recipe
from nsad.workspace.runs import train


def learn_again(
    project: Project, first: date, last: date, on_progress: OnProgress = ignore_progress
) -> None:
    """From the cases begun on these days, with the settings, decisions and verdicts in force.

    The earlier model stays in force until the new one is whole.
    """
    history = project.history.log
    begun = days_of(history).between(pd.Timestamp(first), pd.Timestamp(last))
    if not begun.any():
        raise NsadError(f"No case began from {first} to {last}.")
    run = project.latest_run()
    recipe = run.recipe if run else Recipe()
    log = replace(history.take(np.flatnonzero(begun)), notes=())
    learning = project.with_period(f"Cases begun from {first} to {last}", log)
    try:
        train(learning, learning.recipe(recipe.settings, recipe.weights), on_progress)
        project.learn_from(learning.first_log)
    finally:
        project.drop_other_periods()
