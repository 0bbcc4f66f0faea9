"""The command line. Commands import what they need as they run, so that `--help` is quick."""

from nsad.cli.commands import main

__all__ = ["main"]
