import pytest
from playwright.sync_api import expect

from tests.browser.driver import Server, User


@pytest.fixture(scope="session")
def room(tmp_path_factory):
    """One server for most tests. Its passcode makes each browser a visitor with no projects."""
    with Server(tmp_path_factory.mktemp("room") / "workspace", passcode="open sesame") as server:
        yield server


@pytest.fixture
def new_user(browser, room):
    users = []

    def make(server=room):
        users.append(User(browser, server))
        return users[-1]

    yield make
    for user in users:
        expect(user.page.get_by_test_id("stException")).to_have_count(0, timeout=1)
        own = (user.server.url, "blob:", "data:")
        assert [url for url in user.requests if not url.startswith(own)] == []
        user.context.close()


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
