import pytest

from nsad.workspace.shelf import Shelf
from tests.workspace.make_fixture import make_project


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    return make_project(Shelf(tmp_path_factory.mktemp("trained"))).database.export()


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path / "projects")


@pytest.fixture
def project(shelf, exported):
    """A copy of the project that `make_project` builds."""
    return shelf.import_project(exported)
