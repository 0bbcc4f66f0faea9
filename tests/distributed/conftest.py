import pytest

from nsad.distributed import folder
from nsad.distributed.cluster import local_cluster


@pytest.fixture(scope="session")
def scheduler():
    with local_cluster(2) as cluster:
        yield cluster.scheduler_address


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(folder, "PIECE_ROWS", 6000)
