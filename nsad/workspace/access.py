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

# A browser's wrong guesses hold up that browser alone, as a whole room may share one address.
FREE_GUESSES = 3
LONGEST_WAIT_SECONDS = 60
# A program can pose as ever new browsers, so an address has a limit too. No one browser reaches it.
ADDRESS_GUESSES = 60
SECONDS_TO_REGAIN_ONE = 30
_FORGET_AFTER_SECONDS = ADDRESS_GUESSES * SECONDS_TO_REGAIN_ONE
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
    host = lowered.get("host", "")
    return (
        is_loopback(listening_on)
        and is_loopback(urlsplit(f"//{host}").hostname)
        and urlsplit(lowered.get("origin", f"//{host}")).netloc == host  # a proxy rewrote Host
        and _PROXY_HEADERS.isdisjoint(lowered)
    )


def new_passcode() -> str:
    return "-".join("".join(secrets.choice(_UNMISTAKABLE) for _ in range(4)) for _ in range(2))


def secret_of(ticket: str) -> str:
    """The part of a ticket that names its visitor. A new one if the ticket has none."""
    secret = ticket.partition(".")[0]
    usable = len(secret) == 32 and secret.isascii() and secret.isalnum()
    return secret if usable else secrets.token_hex(16)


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
        self._browsers: dict[str, tuple[int, float]] = {}  # wrong guesses, time of the next try
        self._addresses: dict[str | None, float] = {}  # when each has regained all its guesses

    def admit(self, guess: str, address: str | None, old_ticket: str = "") -> str:
        secret = secret_of(old_ticket)
        with self._lock:
            now = self._clock()
            if (wait := self._next_try(secret, address) - now) > 0:
                raise NsadError(f"Too many wrong guesses. Try again in {math.ceil(wait)} s.")
            if not hmac.compare_digest(guess.strip().encode(), self._passcode):
                self._count_wrong_guess(secret, address, now)
                raise NsadError("That is not the passcode.")
            self._browsers.pop(secret, None)
        return f"{secret}.{self._sign(secret)}"

    def visitor(self, ticket: str) -> str | None:
        """The name of the ticket holder's folder, or None if the ticket is not good."""
        secret, _, signature = ticket.partition(".")
        if not hmac.compare_digest(signature.encode(), self._sign(secret).encode()):
            return None
        return hashlib.sha256(secret.encode()).hexdigest()[:32]

    def _next_try(self, secret: str, address: str | None) -> float:
        regained = self._addresses.get(address, -math.inf)
        return max(
            self._browsers.get(secret, (0, -math.inf))[1],
            regained - (ADDRESS_GUESSES - 1) * SECONDS_TO_REGAIN_ONE,
        )

    def _count_wrong_guess(self, secret: str, address: str | None, now: float) -> None:
        long_ago = now - _FORGET_AFTER_SECONDS
        self._browsers = {key: kept for key, kept in self._browsers.items() if kept[1] > long_ago}
        self._addresses = {key: time for key, time in self._addresses.items() if time > now}
        guesses = self._browsers.get(secret, (0, now))[0] + 1
        wait = 2 ** (guesses - FREE_GUESSES + 1) if guesses >= FREE_GUESSES else 0
        self._browsers[secret] = guesses, now + min(wait, LONGEST_WAIT_SECONDS)
        self._addresses[address] = self._addresses.get(address, now) + SECONDS_TO_REGAIN_ONE

    def _sign(self, secret: str) -> str:
        return hmac.new(self._key, secret.encode() + b"." + self._passcode, "sha256").hexdigest()
