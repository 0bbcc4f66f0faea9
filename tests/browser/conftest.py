from pathlib import Path

import pytest

from tests.browser.driver import Server, User


@pytest.fixture(scope="session")
def room(tmp_path_factory):
    """One server for most tests. Its passcode makes each browser a visitor with no projects."""
    workspace = tmp_path_factory.mktemp("room") / "workspace"
    with Server(workspace, "open sesame", [Path(__file__).with_name("pausing_app.py")]) as server:
        yield server


@pytest.fixture
def pause(room):
    """The room's training waits in mid-run while this file exists."""
    file = room.workspace.with_name("pause")
    yield file
    file.unlink(missing_ok=True)


@pytest.fixture
def new_user(browser, room):
    users = []

    def make(server=room, **options):
        users.append(User(browser, server, **options))
        return users[-1]

    yield make
    crashes = sum(user.page.get_by_test_id("stException").count() for user in users)
    for user in users:
        user.context.close()
    assert not crashes
    for user in users:
        own = (f"{user.url}/", "blob:", "data:")
        assert [url for url in user.requests if not url.startswith(own)] == []


@pytest.fixture
def user(new_user):
    user = new_user()
    user.enter()
    return user


@pytest.fixture
def analyst(user):
    """On the Results page of the purchasing sample, before any tick."""
    user.load_sample()
    user.wait_for_results()
    return user
