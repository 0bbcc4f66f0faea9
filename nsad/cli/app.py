"""`nsad app`."""

from pathlib import Path

import click


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 serves a room.")
@click.option("--port", default=8501, show_default=True, type=click.IntRange(1, 65535))
@click.option(
    "--workspace", type=click.Path(file_okay=False, path_type=Path), help="Folder for projects."
)
def app(host: str, port: int, workspace: Path | None) -> None:
    """Start the web app. Any host but this machine's own needs a passcode."""
    from nsad.ui.launch import launch

    launch(host, port, workspace)
