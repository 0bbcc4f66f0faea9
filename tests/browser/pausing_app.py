"""`nsad`, with training that waits in mid-run while the current folder has a file named `pause`.

Tests can then look at a running job without racing it.
"""

import time
from pathlib import Path

from nsad.cli import main
from nsad.workspace.jobs import Job

report = Job._report


def report_and_wait(job, progress):
    report(job, progress)
    under_way = progress.loss is not None and progress.done >= progress.total / 4
    while under_way and Path("pause").exists() and not job._cancelled:
        time.sleep(0.02)


if __name__ == "__main__":
    Job._report = report_and_wait
    main()
