"""The Dask cluster, and values that lie spread over its workers."""

import logging
import operator
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Generic, TypeVar

from dask.system import CPU_COUNT
from distributed import Client, Future, KilledWorker, LocalCluster, as_completed
from distributed.comm.addressing import get_address_host
from distributed.system import MEMORY_LIMIT

from nsad.errors import NsadError
from nsad.progress import OnProgress, Progress

WORKER_MEMORY = 3 * 2**30  # the least that a local worker gets, unless it is the only one
SECONDS_FOR_A_WORKER = 60
_MERGED_AT_ONCE = 8

T = TypeVar("T")
U = TypeVar("U")


@contextmanager
def connected(scheduler: str | None, most_workers: int) -> Iterator[Client]:
    """To the cluster at this address, or else to one on this machine that lasts for the block."""
    with ExitStack() as stack:
        workers = _local_workers(most_workers)
        address = scheduler or stack.enter_context(local_cluster(workers)).scheduler_address
        try:
            get_address_host(address)  # a client with a mistyped protocol cannot even be closed
            client = stack.enter_context(Client(address, set_as_default=False))
            client.wait_for_workers(1, SECONDS_FOR_A_WORKER)
        except (OSError, ValueError) as error:
            raise NsadError(f"Found no Dask scheduler with a worker at '{address}'.") from error
        try:
            yield client
        except KilledWorker as error:
            advice = "Give each worker one thread and 4 GB, and write smaller row groups."
            raise NsadError(f"Several workers died on the same work. {advice}") from error
        except CancelledError as error:
            raise NsadError(f"The scheduler went away or cancelled the work: {error}") from error


def local_cluster(workers: int, memory: int | str = "auto") -> LocalCluster:
    """Whoever reaches a cluster can run code on it, so it listens on loopback alone."""
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit=MEMORY_LIMIT // (workers + 1) if memory == "auto" else memory,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",  # Dask serves its health checks there in any case
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,  # a failure reaches the user as an exception
    )


def _local_workers(most: int) -> int:
    return max(1, min(most, CPU_COUNT, MEMORY_LIMIT // WORKER_MEMORY - 1))


@dataclass(frozen=True)
class Spread(Generic[T]):
    """Dask knows how each value was made, and makes it again if its worker is lost."""

    client: Client
    futures: list[Future[T]]
    on_progress: OnProgress

    @classmethod
    def of(cls, client: Client, values: Iterable[U], on_progress: OnProgress) -> "Spread[U]":
        return Spread(client, [_sent(client, value) for value in values], on_progress)

    def __len__(self) -> int:
        return len(self.futures)

    def map(self, work: Callable[[T], U]) -> "Spread[U]":
        sent = _sent(self.client, work)  # once, as it may hold a model
        results = self.client.map(operator.call, [sent] * len(self), self.futures, pure=False)
        return Spread(self.client, results, self.on_progress)

    def each(self, stage: str, work: Callable[[T], U]) -> Iterator[U]:
        """The results in order. The cluster lets go of each one that was fetched."""
        waiting = self.map(work).futures
        for done in range(len(self)):
            self.on_progress(Progress(stage, done, len(self)))
            yield waiting.pop(0).result()

    def total(self, stage: str, work: Callable[[T], U], merge: Callable[[list[U]], U]) -> U:
        """The results, merged on the workers."""
        level = self.map(work).futures
        finishing = as_completed(level, loop=self.client.loop)
        while len(level) > 1:
            groups = [
                level[at : at + _MERGED_AT_ONCE] for at in range(0, len(level), _MERGED_AT_ONCE)
            ]
            level = self.client.map(merge, groups, pure=False)
        for done, _ in enumerate(finishing, start=1):
            self.on_progress(Progress(stage, done, len(self)))
            if level[0].status == "error":
                break
        return level[0].result()


def _sent(client: Client, value: T) -> Future[T]:
    """As the result of a task: a scattered value would be lost with its worker."""
    return client.submit(lambda: value, pure=False)
