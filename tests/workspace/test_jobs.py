import threading
import time

import pytest

from nsad.errors import NsadError
from nsad.progress import Progress
from nsad.workspace.jobs import Job, JobQueue


def wait_for(*jobs):
    deadline = time.monotonic() + 60
    while any(job.active for job in jobs):
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture
def busy_queue():
    """A queue whose worker is held by a job of Ann's until the returned event is set."""
    queue, started, release = JobQueue(), threading.Event(), threading.Event()

    def hold(report):
        started.set()
        release.wait(60)
        report(Progress("holding", 1, 1))

    job = Job("ann", "hold", hold)
    queue.submit(job)
    assert started.wait(60)
    yield queue, job, release
    release.set()


def test_owners_take_turns_and_places_foretell_the_order(busy_queue):
    queue, _, release = busy_queue
    order = []
    jobs = {
        name: Job(name[:3], name, lambda _, name=name: order.append(name))
        for name in ["ann1", "ann2", "ann3", "bob1", "bob2", "cat1"]
    }
    for job in jobs.values():
        queue.submit(job)
    foretold = sorted(jobs, key=lambda name: queue.place(jobs[name]))
    release.set()
    wait_for(*jobs.values())
    assert order == foretold == ["bob1", "cat1", "ann1", "bob2", "ann2", "ann3"]


def test_a_cancelled_job_never_starts_or_stops_at_its_next_report(busy_queue):
    queue, running, release = busy_queue
    ran = []
    waiting = Job("bob", "waits", ran.append)
    queue.submit(waiting)
    queue.cancel(waiting)
    queue.cancel(running)
    release.set()
    wait_for(running, waiting)
    assert (running.state, waiting.state, ran) == ("cancelled", "cancelled", [])


@pytest.mark.parametrize(
    ("error", "message"), [(NsadError("No cases."), "No cases."), (KeyError(3), "KeyError")]
)
def test_a_failure_is_reported_and_the_next_job_runs(error, message):
    def fail(_):
        raise error

    queue, failing, following = JobQueue(), Job("ann", "a", fail), Job("ann", "b", lambda _: None)
    queue.submit(failing)
    queue.submit(following)
    wait_for(failing, following)
    assert (failing.state, following.state) == ("failed", "done")
    assert message in failing.error
