import pytest

from nsad.workspace.project_store import ProjectStore
from tests.workspace.make_fixture import make_project


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    return make_project(ProjectStore(tmp_path_factory.mktemp("trained"))).database.export()


@pytest.fixture
def store(tmp_path):
    return ProjectStore(tmp_path / "projects")


@pytest.fixture
def project(store, exported):
    """A copy of the project that `make_project` builds."""
    return store.import_project(exported)
