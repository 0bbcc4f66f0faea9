"""An update from a scheduler, on a project that is known by its name."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from nsad.errors import NsadError
from nsad.log.eventlog import EventLog
from nsad.log.read.options import GUESS, ReadOptions
from nsad.log.write.writer import write_table
from nsad.progress import OnProgress
from nsad.workspace.history.history import History
from nsad.workspace.home import Home
from nsad.workspace.project_store import ProjectStore
from nsad.workspace.records import Recipe
from nsad.workspace.runs import train


def update(
    workspace: Path | str | None,
    title: str,
    file_name: str,
    read: Callable[[ReadOptions], EventLog],
    out: Path | str | None,
    insist: bool,
    on_progress: OnProgress,
) -> pd.DataFrame:
    """`read` gets the options with which the last export was read."""

    def deliver(findings: pd.DataFrame) -> None:
        if out is not None:
            write_table(findings, out)

    if not (title := title.strip()):
        raise NsadError("A project needs a name.")
    home = Home(Path(workspace).expanduser().absolute()) if workspace else Home.from_environment()
    store = ProjectStore(home.folder_of(None))
    if project := store.named(title):
        history = History(project)
        export, notes = read(history.reading), []
        if project.latest_run() is None:
            train(project, Recipe(), on_progress)
        done = history.add(
            file_name, export, insist=insist, deliver=deliver, on_progress=on_progress
        )
    else:
        export, notes = read(GUESS), [f"Made the project '{title}' in {home.path} and trained it."]
        with store.creating(file_name, export, title) as project:
            train(project, Recipe(), on_progress)
            done = History(project).refresh(on_progress, deliver)
    done.reported.attrs["notes"] = [*export.notes, *notes, *done.notes]
    return done.reported
