"""Commands for documents."""

import typer

from memvouch.cli.commands.shared import STYLE

app = typer.Typer(**STYLE)
