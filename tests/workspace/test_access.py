import pytest

from nsad.errors import NsadError
from nsad.workspace.access import Gate, is_private_visit
from nsad.workspace.home import Home


@pytest.mark.parametrize(
    ("listening_on", "headers", "private"),
    [
        ("127.0.0.1", {"Host": "localhost:8501"}, True),
        ("localhost", {"Host": "127.0.0.1:8501"}, True),
        ("::1", {"Host": "[::1]:8501"}, True),
        ("0.0.0.0", {"Host": "localhost:8501"}, False),
        ("::", {"Host": "localhost:8501"}, False),
        (None, {"Host": "localhost:8501"}, False),
        ("192.0.2.7", {"Host": "192.0.2.7:8501"}, False),
        ("127.0.0.1", {"Host": "room.example:8501"}, False),
        ("127.0.0.1", {"Host": "localhost.example"}, False),
        ("127.0.0.1", {"Host": "localhost", "X-Forwarded-For": "192.0.2.7"}, False),
        ("127.0.0.1", {"Host": "localhost:8501", "Origin": "http://localhost:8501"}, True),
        ("127.0.0.1", {"Host": "127.0.0.1:8501", "Origin": "http://192.0.2.7"}, False),
        ("127.0.0.1", {}, False),
    ],
)
def test_only_a_loopback_server_asked_by_its_own_name_is_private(listening_on, headers, private):
    assert is_private_visit(listening_on, headers) == private


def test_each_ticket_names_its_own_visitor_and_cannot_be_altered():
    gate = Gate("open", "key")
    first, second = gate.admit("open", None), gate.admit(" open ", None)
    assert None is not gate.visitor(first) != gate.visitor(second)
    for bad in ["", ".", "é.é", first[:-1], second[:32] + first[32:]]:
        assert gate.visitor(bad) is None


def test_a_new_passcode_voids_tickets_but_keeps_visitors():
    old, new = Gate("old", "key"), Gate("new", "key")
    ticket = old.admit("old", None)
    assert new.visitor(ticket) is None
    assert new.visitor(new.admit("new", None, ticket)) == old.visitor(ticket)


def is_heard(gate, address, ticket):
    with pytest.raises(NsadError) as refusal:
        gate.admit("wrong", address, ticket)
    return "not the passcode" in str(refusal.value)


def test_a_browsers_wrong_guesses_wait_ever_longer_and_hold_up_nobody_at_its_address():
    now, clumsy, heard = 0, "a" * 32, 0
    gate = Gate("open", "key", clock=lambda: now)
    for now in range(7200):  # noqa: B007 - the clock reads it
        heard += is_heard(gate, "192.0.2.1", clumsy)
        assert gate.visitor(gate.admit("open", "192.0.2.1"))
    assert 120 < heard < 130
    with pytest.raises(NsadError, match="Too many"):
        gate.admit("open", "192.0.2.1", clumsy)
    now += 60
    assert gate.visitor(gate.admit("open", "192.0.2.1", clumsy))


def test_ever_new_browsers_are_slowed_by_their_address_and_hold_up_no_other():
    now, heard = 0, 0
    gate = Gate("open", "key", clock=lambda: now)
    for now in range(3600):  # noqa: B007 - the clock reads it
        heard += is_heard(gate, "192.0.2.1", "")
    assert heard == 60 + 119
    assert gate.visitor(gate.admit("open", "192.0.2.2"))


def test_a_generated_passcode_and_its_tickets_outlive_a_restart(tmp_path, capsys):
    gate = Home(tmp_path).gate()
    ticket = gate.admit(capsys.readouterr().out.split()[-1], None)
    Home._gate.cache_clear()
    assert Home(tmp_path).gate().visitor(ticket) == gate.visitor(ticket)


def test_secrets_that_cannot_be_kept_serve_until_the_app_stops(tmp_path, capsys):
    for name in ("passcode.txt", "key.txt"):
        (tmp_path / name).mkdir()
    ticket = Home(tmp_path).gate().admit(capsys.readouterr().out.split()[-1], None)
    assert Home(tmp_path).gate().visitor(ticket)
