"""Training and scoring for projects, as background jobs."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from nsad.progress import OnProgress
from nsad.workspace.first_recipe import first_recipe
from nsad.workspace.jobs import Job, JobQueue
from nsad.workspace.project import Project
from nsad.workspace.records import LogEntry, Recipe, Run
from nsad.workspace.runs import forget_pretraining, score, train

PRETRAINING, FINE_TUNING = "Learning the log", "Fine-tuning"
_REVISING = "history"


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
                work = partial(train, project, first_recipe(project))
                self._submit(project, PRETRAINING, PRETRAINING, work)

    def start(self, project: Project, recipe: Recipe) -> None:
        title = FINE_TUNING if recipe.fine_tunes else PRETRAINING
        self._submit(project, FINE_TUNING, title, partial(train, project, recipe))

    def start_scoring(self, project: Project, run: Run, entry: LogEntry) -> None:
        self._submit(project, (run.id, entry.id), "Scoring", partial(score, project, run, entry))

    def scoring(self, project: Project, run: Run, entry: LogEntry) -> Job:
        """The job that scores a later log, started if there is none yet."""
        with self._lock:
            job = self._jobs.get(project, {}).get((run.id, entry.id))
            # A history that was taken back is the same log again, but its findings are gone.
            if job is None or (job.state == "done" and not project.findings_blob(run, entry)):
                self.start_scoring(project, run, entry)
            return self._jobs[project][run.id, entry.id]

    def start_revising(
        self, project: Project, title: str, work: Callable[[OnProgress], Any]
    ) -> None:
        """Work on the project's history, one piece at a time."""
        self._submit(project, _REVISING, title, work)

    def revising(self, project: Project) -> Job | None:
        return self._jobs.get(project, {}).get(_REVISING)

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
        first_training = job and job.active and recipe.trains_like(first_recipe(project))
        return bool(first_training) or self.is_requested(project)

    def cancel(self, project: Project) -> None:
        with self._lock:
            for job in reversed(self._jobs.get(project, {}).values()):
                self.queue.cancel(job)

    def forget(self, project: Project) -> None:
        """Before it is deleted."""
        with self._lock:
            self.cancel(project)
            self._jobs.pop(project, None)
        forget_pretraining()

    def _submit(
        self, project: Project, key: object, title: str, work: Callable[[OnProgress], None]
    ) -> None:
        with self._lock:
            jobs = self._jobs.setdefault(project, {})
            if key not in jobs or not jobs[key].active:
                jobs[key] = Job(project.database.path.parent, title, work)
                self.queue.submit(jobs[key])
