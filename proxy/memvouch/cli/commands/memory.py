"""The verbs that work on memory: `remember`, `recall`, `read`, `forget`, `purge` and `status`."""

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
    Partition,
    Project,
    chosen_partition,
    partition_for,
    run,
)

app = typer.Typer(**STYLE)

Offline = Annotated[bool, Option("--offline", help="Never download the embedding model.")]
Through = Annotated[str, Option(metavar="NAME", help="Act as this upstream, which matters if it is private.")]


class Depth(StrEnum):
    FAST = "fast"
    DEEP = "deep"


class LanePolicy(StrEnum):
    EXPLICIT_FIRST = "explicit_first"
    BLENDED = "blended"
    OBSERVED_ONLY = "observed_only"


@app.command()
def remember(
    context: typer.Context,
    text: Annotated[list[str] | None, Argument(metavar="[TEXT]...", help="Default, or -: standard input.")] = None,
    topic: Annotated[str | None, Option(metavar="NAME", help="It replaces the last note on this topic.")] = None,
    observed_at: Annotated[str | None, Option(metavar="DATE", help="When it was said. Default: now.")] = None,
    forget_after: Annotated[str | None, Option(metavar="DATE", help="When it stops being recalled.")] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="Of standard input. Default: detected.")] = None,
    partition: InPartition = "default",
    upstream: Through = "",
    as_json: AsJson = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
    project: Project = False,
) -> None:
    """Save a note."""
    from memvouch.cli.verbs import notes
    from memvouch.cli.verbs.access import Target

    target, asked = (
        Target(partition_for(context), upstream, as_json),
        (text or [], encoding, topic, observed_at, forget_after),
    )
    run(context, lambda settings: notes.remember(settings, target, *asked))


@app.command()
def recall(
    context: typer.Context,
    query: Annotated[list[str], Argument(metavar="QUERY...", help="A question, or a few words.")],
    as_of: Annotated[str | None, Option(metavar="DATE", help="What held then.")] = None,
    budget: Annotated[int | None, Option(metavar="TOKENS", min=0, max=1_000_000, help="The most evidence.")] = None,
    depth: Annotated[Depth | None, Option(case_sensitive=False, help="deep asks the review model.")] = None,
    lane_policy: Annotated[LanePolicy | None, Option(case_sensitive=False, help="How notes are weighed.")] = None,
    partition: InPartition = "default",
    upstream: Through = "",
    as_json: AsJson = False,
    offline: Offline = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
    project: Project = False,
) -> None:
    """Show the evidence that memory has on a question."""
    from memvouch.cli.verbs import recalling
    from memvouch.cli.verbs.access import Target

    target = Target(partition_for(context), upstream, as_json)
    asked = recalling.Asked(" ".join(query), as_of, budget, depth, lane_policy)
    run(context, lambda settings: recalling.recall(settings, target, asked))


@app.command()
def read(
    context: typer.Context,
    what: Annotated[str, Argument(metavar="SOURCE", help="A source's id, or a read token.")],
    lines: Annotated[str | None, Option(metavar="RANGE", help="Only these: 7, 10-20, 10- or -20.")] = None,
    partition: InPartition = "default",
    as_json: AsJson = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
    project: Project = False,
) -> None:
    """Print a source."""
    from memvouch.cli.verbs import reading
    from memvouch.cli.verbs.access import Target

    run(context, lambda settings: reading.read(settings, Target(partition_for(context), as_json=as_json), what, lines))


@app.command()
def forget(
    context: typer.Context,
    what: Annotated[list[str], Argument(metavar="ID...|TEXT", help="The ids of sources, or what they say.")],
    preview: Annotated[bool, Option("--preview", help="Show what matches, and change nothing.")] = False,
    soft: Annotated[bool, Option("--soft", help="Stop recalling it, but keep it.")] = False,
    forget_after: Annotated[str | None, Option(metavar="DATE", help="Like --soft, from then on.")] = None,
    undo: Annotated[bool, Option("--undo", help="Take back a soft forgetting.")] = False,
    partition: InPartition = "default",
    upstream: Through = "",
    as_json: AsJson = False,
    offline: Offline = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
    project: Project = False,
) -> None:
    """Erase sources for good, or stop recalling them.

    Ids and exact text are acted on at once. A match by words or meaning is only shown, unless you
    confirm it on a terminal.
    """
    from memvouch.cli.verbs import forgetting
    from memvouch.cli.verbs.access import Target

    target, asked = (
        Target(partition_for(context), upstream, as_json),
        forgetting.Asked(what, preview, soft, forget_after, undo),
    )
    run(context, lambda settings: forgetting.forget(settings, target, asked))


@app.command()
def purge(
    context: typer.Context,
    partition: Annotated[str | None, Option(metavar="NAME", help="The partition to erase.")] = None,
    tenant: Annotated[bool, Option("--tenant", help="Erase every partition of the tenant: local, by default.")] = False,
    confirm: Annotated[str | None, Option(metavar="NAME", help="Its name again. A terminal asks for it.")] = None,
    as_json: AsJson = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
    project: Project = False,
) -> None:
    """Erase a whole partition, or all of them."""
    from memvouch.cli.verbs import purging

    partition = chosen_partition(context, inherits=False)
    run(context, lambda settings: purging.purge(settings, partition, confirm, tenant=tenant, as_json=as_json))


@app.command()
def status(
    context: typer.Context,
    partition: Partition = None,
    as_json: AsJson = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
    project: Project = False,
) -> None:
    """Show what the store holds, and what is unfinished."""
    from memvouch.cli.verbs import status as command

    partition = chosen_partition(context)
    run(context, lambda settings: command.show(settings, partition, as_json=as_json))
