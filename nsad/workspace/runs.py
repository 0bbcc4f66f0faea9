"""Making a project's runs, and reading what they stored."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING

from nsad.detection.assessment import Assessment
from nsad.detection.resolution import Resolver
from nsad.detection.settings import Settings
from nsad.progress import OnProgress
from nsad.storage.archive import version_of
from nsad.storage.assessment_file import dump_assessment, restore_assessment
from nsad.workspace.caching import per_project
from nsad.workspace.database import Blob
from nsad.workspace.project import Project
from nsad.workspace.records import LogEntry, Recipe, Run

if TYPE_CHECKING:
    from nsad.detection.detector import Detector


def train(project: Project, recipe: Recipe, on_progress: OnProgress) -> None:
    """Makes a run of this recipe the project's latest, pretraining first if need be.

    Nothing is stored before all is done, so a cancel leaves the earlier results in force.
    """
    from nsad.storage.model_file import dump_model, restore_model  # torch would slow the first page

    entry, start, latest = project.first_log, project.pretrained_run(recipe), project.latest_run()
    if latest and latest.recipe.trains_like(recipe) and not is_outdated(latest):
        return
    made: list[tuple[Recipe, dict[str, float], bytes, bytes]] = []
    if start and not is_outdated(start) and (stored := project.findings_blob(start, entry)):
        model, assessed = start.model.read(), stored.read()
    else:
        model, assessed = _pretrain(
            _Pretraining(entry.log_blob.digest, recipe.settings, entry, on_progress)
        )
        made.append((Recipe(recipe.settings), {}, model, assessed))
    if recipe.fine_tunes or not made:
        log, pretrained = entry.log, restore_assessment(assessed)
        in_force = project.verdicts.in_force(log)
        verdicts = in_force.judgements() if recipe.verdicts else {}
        tuned = restore_model(model).fine_tune(
            log, recipe.register, verdicts, recipe.weights, on_progress, pretrained
        )
        assessed = dump_assessment(tuned.assess(log, verdicts=verdicts, pretrained=pretrained))
        learnt = replace(recipe, verdicts=in_force.digest if verdicts else "")
        made.append((learnt, dict(tuned.satisfiability), dump_model(tuned), assessed))
    for run in made:
        project.add_run(*run)
        if latest and is_outdated(latest):  # a threshold that was moved for another network
            project.move_threshold(project.runs()[-1], None)


def score(project: Project, run: Run, entry: LogEntry, on_progress: OnProgress) -> None:
    assessment = restore_detector(run.model).assess(entry.log, on_progress=on_progress)
    project.add_findings(run, entry, dump_assessment(assessment))


def model_file(project: Project, run: Run) -> bytes:
    """The run's model with the threshold and the decisions in force, for `nsad score`."""
    from nsad.storage.model_file import dump_model

    entry, detector = project.first_log, restore_detector(run.model).with_threshold(run.threshold)
    blob, register = project.findings_blob(run, entry), project.decisions.register()
    if blob:
        register = Resolver(entry.log, stored_assessment(entry, blob, run.model)).pinned(register)
    return dump_model(replace(detector, register=register))


def is_outdated(run: Run) -> bool:
    """Whether an earlier nsad made it, so that it cannot be fine-tuned."""
    return _version(run.model) == 1


def restore_detector(model: Blob) -> "Detector":
    from nsad.storage.model_file import restore_model

    return restore_model(model.read())


@per_project(8)
def stored_assessment(entry: LogEntry, blob: Blob, model: Blob) -> Assessment:
    return restore_assessment(blob.read()) or restore_detector(model).assess(entry.log)


@per_project(64)
def _version(model: Blob) -> int:
    return version_of(model.read(), "model")


def forget_pretraining() -> None:
    _pretrain.cache_clear()


@dataclass(frozen=True)
class _Pretraining:
    digest: str  # of the log
    settings: Settings
    entry: LogEntry = field(compare=False)
    on_progress: OnProgress = field(compare=False)


@lru_cache(maxsize=4)
def _pretrain(request: _Pretraining) -> tuple[bytes, bytes]:
    """Cached, as equal logs and settings give equal models and a room loads the same sample."""
    from nsad.detection.detector import Detector
    from nsad.storage.model_file import dump_model

    log, on_progress = request.entry.log, request.on_progress
    detector = Detector.pretrain(log, request.settings, on_progress)
    return dump_model(detector), dump_assessment(detector.assess(log, on_progress=on_progress))
