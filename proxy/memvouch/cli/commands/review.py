"""`review` and its subcommands."""

from enum import StrEnum
from typing import Annotated

import typer
from typer import Argument, Option

from memvouch.cli.commands.shared import (
    STYLE,
    AsJson,
    Config,
    Data,
    Database,
    InPartition,
    Limit,
    Project,
    either,
    partition_for,
    run,
)

app = typer.Typer(**STYLE)


class State(StrEnum):
    OPEN = "open"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


InState = Annotated[State, Option(case_sensitive=False, help="Which to list.")]
Ids = Annotated[list[str], Argument(metavar="ID...", help="As `memvouch review` lists them.")]


@app.callback(invoke_without_command=True)
def review(
    context: typer.Context,
    state: InState = State.OPEN,
    limit: Limit = 20,
    partition: InPartition = "default",
    as_json: AsJson = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
    project: Project = False,
) -> None:
    """Decide on changes that memory is unsure of. By itself, it lists them."""
    if context.invoked_subcommand is None:
        list_reviews(context)


@app.command("list")
def list_reviews(
    context: typer.Context,
    state: InState = State.OPEN,
    limit: Limit = 20,
    partition: InPartition = "default",
    as_json: AsJson = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
    project: Project = False,
) -> None:
    """List the newest findings."""
    from memvouch.cli.verbs import reviewing
    from memvouch.cli.verbs.access import Target

    state, limit, as_json = (either(context, name) for name in ("state", "limit", "as_json"))
    partition = partition_for(context)
    run(context, lambda settings: reviewing.show(settings, Target(partition, as_json=as_json), state, limit))


@app.command()
def accept(
    context: typer.Context,
    ids: Ids,
    partition: InPartition = "default",
    as_json: AsJson = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
    project: Project = False,
) -> None:
    """Let the newer statement replace the older, or join the profile."""
    _decide(context, ids, State.ACCEPTED)


@app.command()
def reject(
    context: typer.Context,
    ids: Ids,
    partition: InPartition = "default",
    as_json: AsJson = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
    project: Project = False,
) -> None:
    """Leave things as they were. This also undoes an accepted finding."""
    _decide(context, ids, State.REJECTED)


def _decide(context: typer.Context, ids: list[str], state: State) -> None:
    from memvouch.cli.verbs import reviewing
    from memvouch.cli.verbs.access import Target

    target = Target(partition_for(context), as_json=either(context, "as_json"))
    run(context, lambda settings: reviewing.decide(settings, target, ids, state))
