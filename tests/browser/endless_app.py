"""`nsad`, with a training that never ends and is nearly always inside torch."""

from nsad.cli import main
from nsad.progress import Progress
from nsad.workspace.jobs import Job


def multiply(on_progress):
    import torch

    while True:
        on_progress(Progress("Multiplying", 0, 1))
        torch.ones(300, 300) @ torch.ones(300, 300)


run = Job.run


def run_endlessly(job):
    job.work = multiply
    run(job)


if __name__ == "__main__":
    Job.run = run_endlessly
    main()
