"""Starts the web app."""

import os
import signal
import socket
from pathlib import Path

from nsad.bundle import BUNDLE
from nsad.errors import NsadError
from nsad.workspace.access import is_loopback
from nsad.workspace.home import WORKSPACE_VARIABLE, Home


def launch(host: str = "127.0.0.1", port: int = 8501, workspace: Path | None = None) -> None:
    """Serve the pages until interrupted."""
    from streamlit.web import cli

    if workspace is not None:
        os.environ[WORKSPACE_VARIABLE] = str(workspace)
    home = Home.from_environment()
    _check_free(host, port)
    print(f"nsad is at http://{_name_to_type(host)}:{port}  (Ctrl+C stops it)")
    print(f"Projects are kept in {home.path}", flush=True)
    if home.chosen_passcode or not is_loopback(host):
        home.gate()  # prints the passcode
    options = {
        "server.address": host,
        "server.port": port,
        # Streamlit's own welcome asks a web service for this machine's public address.
        "logger.hideWelcomeMessage": True,
    }
    flags = [f"--{name}={value}" for name, value in options.items()]
    try:
        cli.main(["run", str(BUNDLE / "app.py"), *flags])
    finally:
        # A running job stops at its next step. A second Ctrl+C does not wait for that.
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def _name_to_type(host: str) -> str:
    if host in ("0.0.0.0", "::"):
        return socket.gethostname()
    return f"[{host}]" if ":" in host else host


def _check_free(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        raise NsadError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another --host or --port."
        ) from error
