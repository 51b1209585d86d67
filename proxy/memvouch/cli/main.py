"""The command line. The commands themselves are defined in `commands`."""

import copy
import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer
from typer import Option
from typer.models import TyperInfo

from memvouch import __version__
from memvouch.cli.commands import (
    access,
    agents,
    analysing,
    documents,
    hermes,
    ledger,
    mcp,
    memory,
    migrating,
    porting,
    receipts,
    review,
    serving,
    stats,
)
from memvouch.cli.commands.shared import STYLE

app = typer.Typer(no_args_is_help=True, context_settings={"help_option_names": ["-h", "--help"]}, **STYLE)
app.add_typer(serving.app)
app.add_typer(agents.app)
app.add_typer(mcp.app)
app.add_typer(hermes.app)
app.add_typer(memory.app)
app.add_typer(documents.app)
app.add_typer(porting.app)
app.add_typer(migrating.app)
app.add_typer(analysing.app)
app.add_typer(stats.app)
app.add_typer(review.app, name="review")
app.add_typer(receipts.app, name="receipts")
app.add_typer(ledger.app)
app.add_typer(access.keys, name="keys")
app.add_typer(access.tenants, name="tenants")
app.add_typer(access.credentials, name="credentials")


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"memvouch {__version__}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """A memory proxy for the Chat Completions, Responses and Messages APIs."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A path or a model's name may not fit the locale.
        sys.stdout.reconfigure(errors="backslashreplace")


def app_for(arguments: Sequence[str]) -> typer.Typer:
    """`app` with only the group that holds the command which these name. typer would build every command's options."""
    named = [group for group in app.registered_groups if arguments and arguments[0] in _commands_in(group)]
    narrowed = copy.copy(app)
    narrowed.registered_groups = named or app.registered_groups
    return narrowed


def _commands_in(group: TyperInfo) -> list[str]:
    """One without a name lends its commands to its parent."""
    if group.name or not (inner := group.typer_instance):
        return [str(group.name)]
    own = [each.name or getattr(each.callback, "__name__", "") for each in inner.registered_commands]
    return own + [name for each in inner.registered_groups for name in _commands_in(each)]
