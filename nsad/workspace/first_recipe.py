"""What a project is first trained with, before anybody has chosen settings."""

from collections.abc import Sequence

from nsad.detection.settings import Settings
from nsad.workspace.project import Project
from nsad.workspace.records import Recipe

_AMOUNTS = "first amounts"


def first_recipe(project: Project) -> Recipe:
    return Recipe(Settings(attributes=tuple(project.database.preference(_AMOUNTS, []))))


def judge_amounts_at_first(project: Project, columns: Sequence[str]) -> None:
    project.database.prefer(_AMOUNTS, sorted(columns))
