"""Who may come in: anyone on this computer alone, and otherwise those who know the passcode."""

import hashlib
import hmac
import ipaddress
import math
import secrets
import threading
import time
from collections.abc import Callable, Mapping
from urllib.parse import urlsplit

from nsad.errors import NsadError

FREE_GUESSES = 3
LONGEST_WAIT_SECONDS = 60
_PROXY_HEADERS = {"forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip"}
_UNMISTAKABLE = "abcdefghjkmnpqrstuvwxyz23456789"  # read off a projector: no 0, o, 1, l or i


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def is_private_visit(listening_on: str | None, headers: Mapping[str, str]) -> bool:
    """Whether a request can only have come from this computer.

    A loopback server is still reached from elsewhere through a proxy, a tunnel or a rebound DNS
    name; the headers give those away.
    """
    lowered = {name.lower(): value for name, value in headers.items()}
    return (
        is_loopback(listening_on)
        and is_loopback(urlsplit("//" + lowered.get("host", "")).hostname)
        and _PROXY_HEADERS.isdisjoint(lowered)
    )


def new_passcode() -> str:
    return "-".join("".join(secrets.choice(_UNMISTAKABLE) for _ in range(4)) for _ in range(2))


class Gate:
    """Trades the passcode for a ticket, which a browser keeps and which names its visitor.

    A ticket is the visitor's secret and a signature. A new passcode voids the signature but not
    the secret, so visitors find their projects again once they have entered it.
    """

    def __init__(
        self, passcode: str, key: str, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._passcode = passcode.strip().encode()
        self._key = key.encode()
        self._clock = clock
        self._lock = threading.Lock()
        self._failures: dict[str | None, tuple[int, float]] = {}  # count, time of the next try

    def admit(self, guess: str, address: str | None, old_ticket: str = "") -> str:
        with self._lock:
            failures, next_try = self._failures.get(address, (0, -math.inf))
            wait = next_try - self._clock()
            if wait > 0:
                raise NsadError(f"Too many wrong guesses. Try again in {math.ceil(wait)} s.")
            if not hmac.compare_digest(guess.strip().encode(), self._passcode):
                failures += 1
                delay = min(2 ** (failures - FREE_GUESSES + 1), LONGEST_WAIT_SECONDS)
                next_try = self._clock() + delay if failures >= FREE_GUESSES else -math.inf
                self._failures[address] = failures, next_try
                raise NsadError("That is not the passcode.")
            self._failures.pop(address, None)
        secret = old_ticket.partition(".")[0]
        if not (len(secret) == 32 and secret.isascii() and secret.isalnum()):
            secret = secrets.token_hex(16)
        return f"{secret}.{self._sign(secret)}"

    def visitor(self, ticket: str) -> str | None:
        """The name of the ticket holder's folder, or None if the ticket is not good."""
        secret, _, signature = ticket.partition(".")
        if not hmac.compare_digest(signature.encode(), self._sign(secret).encode()):
            return None
        return hashlib.sha256(secret.encode()).hexdigest()[:32]

    def _sign(self, secret: str) -> str:
        return hmac.new(self._key, secret.encode() + b"." + self._passcode, "sha256").hexdigest()
