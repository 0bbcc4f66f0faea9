"""Work on several cores. Threads will do, since NumPy, Arrow and torch let others run meanwhile.

How work is divided never depends on the number of cores, so neither do results.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import pyarrow as pa

Item = TypeVar("Item")
Result = TypeVar("Result")


def on_all_cores(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Arrow's count of cores obeys `OMP_NUM_THREADS`, which Dask sets for its workers."""
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(work, items))


@contextmanager
def meanwhile(work: Callable[[], Result]) -> Iterator[Future[Result]]:
    """Does the work beside the block, which ends only when both have."""
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(work)
