"""`nsad update`."""

from pathlib import Path

import click

from nsad.cli.console import lasting_imports, progress_bar, say
from nsad.cli.options import Reading, reads_log, writes

NEW_FINDINGS = 3  # the exit status; 1 is bad input and 2 a mistyped command


@click.command()
@click.argument("project")
@reads_log
@click.option(
    "--workspace", type=click.Path(file_okay=False, path_type=Path), help="Folder for projects."
)
@click.option("--force", is_flag=True, help="Add it even if it looks like another process.")
@click.option(
    "--exit-code", is_flag=True, help=f"Exit with status {NEW_FINDINGS} if there are new findings."
)
@writes(".csv, .xlsx or .parquet")
def update(
    project: str,
    source: str,
    reading: Reading,
    workspace: Path | None,
    force: bool,
    exit_code: bool,
    out: Path,
) -> None:
    """Add an export to a project, and write the findings not reported before.

    The first time, it makes the project and trains it. The app shows the same project.
    """
    with lasting_imports():
        import nsad.storage.model_file
        from nsad.cli import outputs
        from nsad.workspace.history.updates import Doubtful

    outputs.check(out, outputs.TABLES, source)
    try:
        with progress_bar() as bar:
            found = nsad.update(
                project, source, workspace, out=out, force=force, on_progress=bar, **reading
            )
    except Doubtful as doubt:
        raise nsad.NsadError(f"{doubt} Nothing was changed. Use --force to add it.") from doubt
    say("\n".join(found.attrs["notes"]))
    say(f"Findings not reported before: {len(found):,}. Wrote {out}.")
    if exit_code and len(found):
        raise SystemExit(NEW_FINDINGS)
