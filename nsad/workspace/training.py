"""Training and scoring for projects, as background jobs."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from nsad.detection.settings import Settings
from nsad.progress import OnProgress
from nsad.storage.assessment_file import dump_assessment
from nsad.workspace.database import Blob
from nsad.workspace.jobs import Job, JobQueue
from nsad.workspace.project import Project
from nsad.workspace.records import LogEntry, Recipe, Run

if TYPE_CHECKING:
    from nsad.detection.detector import Detector

PRETRAINING, FINE_TUNING = "Learning the log", "Fine-tuning"


class Trainer:
    """Remembers the last job of each kind, so that any page or tab can show or cancel it."""

    def __init__(self) -> None:
        self.queue = JobQueue()
        self._lock = threading.RLock()
        self._jobs: dict[Project, dict[object, Job]] = {}

    def ensure_pretrained(self, project: Project) -> None:
        """Starts the first training, also after a restart, but not again after a cancel."""
        with self._lock:
            if project not in self._jobs and project.latest_run() is None:
                self._submit(project, PRETRAINING, PRETRAINING, partial(train, project, Recipe()))

    def start(self, project: Project, recipe: Recipe) -> None:
        title = FINE_TUNING if recipe.rules else PRETRAINING
        self._submit(project, FINE_TUNING, title, partial(train, project, recipe))

    def start_scoring(self, project: Project, run: Run, entry: LogEntry) -> None:
        self._submit(project, (run.id, entry.id), "Scoring", partial(score, project, run, entry))

    def scoring(self, project: Project, run: Run, entry: LogEntry) -> Job:
        """The job that scores a later log, started if there is none yet."""
        with self._lock:
            if (run.id, entry.id) not in self._jobs.get(project, {}):
                self.start_scoring(project, run, entry)
            return self._jobs[project][run.id, entry.id]

    def training(self, project: Project) -> Job | None:
        """The training under way, or else the one that ended last."""
        known = self._jobs.get(project, {})
        jobs = [known[kind] for kind in (PRETRAINING, FINE_TUNING) if kind in known]
        return next((job for job in jobs if job.active), jobs[-1] if jobs else None)

    def is_requested(self, project: Project) -> bool:
        """Whether a job from `start` is waiting or running."""
        job = self._jobs.get(project, {}).get(FINE_TUNING)
        return job is not None and job.active

    def is_making(self, project: Project, recipe: Recipe) -> bool:
        """Whether to `start` this recipe now would add nothing."""
        job = self.training(project)
        first_training = job is not None and job.active and recipe.trains_like(Recipe())
        return first_training or self.is_requested(project)

    def cancel(self, project: Project) -> None:
        with self._lock:
            for job in reversed(self._jobs.get(project, {}).values()):
                self.queue.cancel(job)

    def _submit(
        self, project: Project, key: object, title: str, work: Callable[[OnProgress], None]
    ) -> None:
        with self._lock:
            jobs = self._jobs.setdefault(project, {})
            if key not in jobs or not jobs[key].active:
                jobs[key] = Job(project.database.path.parent, title, work)
                self.queue.submit(jobs[key])


def train(project: Project, recipe: Recipe, on_progress: OnProgress) -> None:
    """Makes a run of this recipe the project's latest, pretraining first if need be."""
    entry = project.first_log
    pretrained = project.pretrained_run(recipe)
    if pretrained is None:
        model, findings = _pretrain(
            _Pretraining(entry.log_blob, recipe.settings, entry, on_progress)
        )
        project.add_run(Recipe(recipe.settings), {}, model, findings)
        pretrained = project.runs()[-1]
    if not project.runs()[-1].recipe.trains_like(recipe):
        detector = _restore(pretrained).fine_tune(
            entry.log, recipe.rules, recipe.weights, on_progress=on_progress
        )
        project.add_run(recipe, detector.satisfiability, *_dump(detector, entry, on_progress))


def score(project: Project, run: Run, entry: LogEntry, on_progress: OnProgress) -> None:
    findings = _restore(run).score(entry.log, on_progress=on_progress)
    project.add_findings(run, entry, dump_assessment(findings))


def model_file(run: Run) -> bytes:
    """The run's model with the threshold in force, for `nsad score`."""
    from nsad.storage.model_file import dump_model

    if run.threshold is None:
        return run.model.read()
    return dump_model(_restore(run).with_threshold(run.threshold))


@dataclass(frozen=True)
class _Pretraining:
    log: Blob
    settings: Settings
    entry: LogEntry = field(compare=False)
    on_progress: OnProgress = field(compare=False)


@lru_cache(maxsize=8)
def _pretrain(request: _Pretraining) -> tuple[bytes, bytes]:
    """Cached, as equal logs and settings give equal models and a room loads the same sample."""
    from nsad.detection.detector import Detector  # torch would slow the first page

    detector = Detector.pretrain(
        request.entry.log, request.settings, on_progress=request.on_progress
    )
    return _dump(detector, request.entry, request.on_progress)


def _dump(detector: "Detector", entry: LogEntry, on_progress: OnProgress) -> tuple[bytes, bytes]:
    from nsad.storage.model_file import dump_model

    return dump_model(detector), dump_assessment(detector.score(entry.log, on_progress=on_progress))


def _restore(run: Run) -> "Detector":
    from nsad.storage.model_file import restore_model

    return restore_model(run.model.read())
