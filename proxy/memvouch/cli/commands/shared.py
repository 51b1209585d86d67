"""The options that several commands take, and the settings that those lead to."""

import os
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from memvouch.cli import signals

if TYPE_CHECKING:
    from memvouch.settings import Settings

STYLE: dict[str, Any] = {"add_completion": False, "rich_markup_mode": None, "pretty_exceptions_enable": False}

Data = Annotated[str | None, Option(metavar="DIR", help="Where memory is kept. Default: your user data directory.")]
Config = Annotated[str | None, Option(metavar="FILE", help="A TOML file of settings.")]
Database = Annotated[str | None, Option(metavar="URL", help="postgresql://… or sqlite:///PATH. Default: in --data.")]
Partition = Annotated[str | None, Option(metavar="NAME", help="Only this partition's.")]
InPartition = Annotated[str, Option(metavar="NAME", help="Whose memory.")]
Project = Annotated[bool, Option("--project", help="Use this folder's partition, as `memvouch wrap` does.")]
Limit = Annotated[int, Option(min=1, max=1_000_000, help="How many, newest first.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]

ReceiptId = Annotated[str, Argument(help="Its id, from the x-memvouch-receipt header.")]


@contextmanager
def settings_for(context: typer.Context, **flags: Any) -> Iterator["Settings"]:
    """The settings for a command, whose known failures end it with one line and no traceback."""
    from memvouch.cli.errors import CommandError
    from memvouch.receipts.signing import KeyFileError
    from memvouch.settings import SettingsError, loading
    from memvouch.store import StoreError

    # A flag may stand before the subcommand or after it.
    outer = context.parent.params if context.parent else {}
    flags = {name: outer.get(name) if value is None else value for name, value in flags.items()}
    try:
        with signals.interruptible():
            yield loading.load(flags, os.environ)
    except (CommandError, KeyFileError, SettingsError, StoreError) as error:
        typer.echo(f"memvouch: {error}", err=True)
        raise typer.Exit(1) from None


def either(context: typer.Context, name: str) -> Any:
    """The value of an option that a command shares with its subcommand, from wherever it was given."""
    source = context.get_parameter_source(name)
    outer = context.parent if context.parent and name in context.parent.params else context
    return (outer if source and source.name == "DEFAULT" else context).params[name]


def named_partition(flag: str | None) -> str | None:
    """From `--partition`, or else from the variable that `wrap` sets for its tool."""
    return flag if flag is not None else os.environ.get("MEMVOUCH_PARTITION", "").strip() or None


def chosen_partition(context: typer.Context, *, inherits: bool = True) -> str | None:
    """What `--partition` or `--project` says, before or after a subcommand, or else the variable."""
    from memvouch.cli.errors import CommandError
    from memvouch.cli.projects import current_folder, partition_of

    levels = [each for each in (context, context.parent) if each and "partition" in each.params]
    typed = (each for each in levels if (source := each.get_parameter_source("partition")) and source.name != "DEFAULT")
    flag: str | None = next((each.params["partition"] for each in typed), None)
    if not any(each.params.get("project") for each in levels):
        return named_partition(flag) if inherits else flag
    if flag is not None:
        raise typer.BadParameter("give it or --partition, not both", param_hint="--project")
    try:
        return partition_of(current_folder())
    except CommandError as error:
        raise typer.BadParameter(str(error), param_hint="--project") from None


def partition_for(context: typer.Context) -> str:
    chosen = chosen_partition(context)
    return "default" if chosen is None else chosen


def run(context: typer.Context, command: Callable[["Settings"], Coroutine[Any, Any, None]]) -> None:
    """Runs a command on the store that its flags name."""
    import asyncio

    flags = {name: context.params.get(name) for name in ("data", "config", "database")}
    with settings_for(context, offline=context.params.get("offline") or None, **flags) as settings:
        asyncio.run(command(settings))
