"""`documents` with its subcommands, and `sync`."""

from typing import Annotated

import typer
from typer import Argument, Option

from memvouch.cli.commands.memory import Through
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

app, _documents = typer.Typer(**STYLE), typer.Typer(**STYLE)
app.add_typer(_documents, name="documents")

Prefix = Annotated[str, Option(metavar="TEXT", help="Only those whose name begins with this.")]
Mine = Annotated[bool, Option("--mine", help="You wrote it, so it is quoted as yours.")]


@_documents.callback(invoke_without_command=True)
def documents(
    context: typer.Context,
    prefix: Prefix = "",
    limit: Limit = 100,
    partition: InPartition = "default",
    as_json: AsJson = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
    project: Project = False,
) -> None:
    """Add, list and remove documents. By itself, it lists them."""
    if context.invoked_subcommand is None:
        list_documents(context)


@_documents.command("list")
def list_documents(
    context: typer.Context,
    prefix: Prefix = "",
    limit: Limit = 100,
    partition: InPartition = "default",
    as_json: AsJson = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
    project: Project = False,
) -> None:
    """List the newest documents."""
    from memvouch.cli.documents import managing
    from memvouch.cli.verbs.access import Target

    target = Target(partition_for(context), as_json=either(context, "as_json"))
    run(context, lambda settings: managing.show(settings, target, either(context, "prefix"), either(context, "limit")))


@_documents.command()
def add(
    context: typer.Context,
    paths: Annotated[list[str], Argument(metavar="FILE...", help="Text, Markdown, HTML, PDF or DOCX; - for input.")],
    name: Annotated[
        str | None, Option(metavar="NAME", help="It replaces one of this name. Default: the file's.")
    ] = None,
    mine: Mine = False,
    partition: InPartition = "default",
    upstream: Through = "",
    as_json: AsJson = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
    project: Project = False,
) -> None:
    """Store files as documents."""
    from memvouch.cli.documents import managing
    from memvouch.cli.verbs.access import Target

    target = Target(partition_for(context), upstream, either(context, "as_json"))
    run(context, lambda settings: managing.add(settings, target, paths, name, mine=mine))


@_documents.command()
def remove(
    context: typer.Context,
    which: Annotated[list[str], Argument(metavar="DOCUMENT...", help="Their ids or names.")],
    partition: InPartition = "default",
    as_json: AsJson = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
    project: Project = False,
) -> None:
    """Erase documents for good, with all their versions."""
    from memvouch.cli.documents import managing
    from memvouch.cli.verbs.access import Target

    target = Target(partition_for(context), as_json=either(context, "as_json"))
    run(context, lambda settings: managing.remove(settings, target, which))


@app.command()
def sync(
    context: typer.Context,
    folder: Annotated[str, Argument(metavar="DIR", help="A folder of notes.")],
    prefix: Annotated[str | None, Option(metavar="TEXT", help="Put before each name. Default: the folder's.")] = None,
    watch: Annotated[bool, Option("--watch", help="Go on until interrupted.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would change, and change nothing.")] = False,
    force: Annotated[bool, Option("--force", help="Even if the folder has moved, or most files have gone.")] = False,
    mine: Mine = False,
    partition: InPartition = "default",
    upstream: Through = "",
    as_json: AsJson = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
    project: Project = False,
) -> None:
    """Keep a folder's files in memory as documents: add, replace, rename and erase them as the folder changes."""
    from memvouch.cli.documents import syncing
    from memvouch.cli.verbs.access import Target

    target = Target(partition_for(context), upstream, as_json)
    asked = syncing.Asked(folder=folder, prefix=prefix, watch=watch, dry_run=dry_run, force=force, mine=mine)
    run(context, lambda settings: syncing.run(settings, target, asked))
