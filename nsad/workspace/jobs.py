"""Long work, done one job at a time behind the pages. Visitors take turns."""

import itertools
import logging
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Literal

from nsad.errors import NsadError
from nsad.progress import OnProgress, Progress

State = Literal["waiting", "running", "done", "cancelled", "failed"]


class _Cancelled(Exception):
    pass


@dataclass(eq=False)
class Job:
    owner: Hashable
    title: str
    work: Callable[[OnProgress], None]
    state: State = "waiting"
    history: list[Progress] = field(default_factory=list)
    error: str = ""
    _cancelled: bool = False

    @property
    def active(self) -> bool:
        return self.state in ("waiting", "running")

    def run(self) -> None:
        try:
            self.work(self._report)
            self.state = "done"
        except _Cancelled:
            self.state = "cancelled"
        except NsadError as error:
            self.error, self.state = str(error), "failed"
        except Exception as error:  # the worker must outlive any one job
            if not _is_exiting():  # by then, libraries refuse to load or to start threads
                logging.getLogger(__name__).exception("%s failed", self.title)
            self.error = f"An internal error ({type(error).__name__}); the terminal has details."
            self.state = "failed"

    def _report(self, progress: Progress) -> None:
        if self._cancelled or _is_exiting():
            raise _Cancelled
        self.history.append(progress)


class JobQueue:
    """The next job belongs to the owner who was served longest ago, so nobody can hog the line."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: list[Job] = []
        self._last_turn: dict[Hashable, int] = {}
        self._turns = itertools.count(1)
        self._working = False

    def submit(self, job: Job) -> None:
        with self._lock:
            self._waiting.append(job)
            if not self._working:
                self._working = True
                # Python ends a daemon thread by force, which inside torch aborts the process.
                threading.Thread(target=self._work, name="nsad-jobs", daemon=False).start()

    def cancel(self, job: Job) -> None:
        """A waiting job leaves at once; a running one stops when it next reports progress."""
        with self._lock:
            job._cancelled = True
            if job in self._waiting:
                self._waiting.remove(job)
                job.state = "cancelled"

    def place(self, job: Job) -> int | None:
        """1 for the job that runs next; None for one that is not waiting."""
        with self._lock:
            return self._in_order().index(job) + 1 if job in self._waiting else None

    def _in_order(self) -> list[Job]:
        rounds: dict[Hashable, int] = {}
        ranks = {}
        for job in self._waiting:
            rounds[job.owner] = rounds.get(job.owner, 0) + 1
            ranks[job] = (rounds[job.owner], self._last_turn.get(job.owner, 0))
        return sorted(self._waiting, key=ranks.__getitem__)

    def _work(self) -> None:
        while job := self._take():
            job.run()

    def _take(self) -> Job | None:
        with self._lock:
            if not self._waiting or _is_exiting():
                self._working = False
                return None
            job = self._in_order()[0]
            self._waiting.remove(job)
            self._last_turn[job.owner] = next(self._turns)
            job.state = "running"
            return job


def _is_exiting() -> bool:
    return not threading.main_thread().is_alive()
