"""Moving a store to PostgreSQL."""

from typing import Annotated

import typer
from typer import Option

from memvouch.cli.commands.shared import STYLE, AsJson, Config, Data, settings_for

app = typer.Typer(**STYLE)


@app.command()
def migrate(
    context: typer.Context,
    database: Annotated[
        str | None, Option(metavar="URL", help="An empty database: postgresql://user@host/name")
    ] = None,
    file: Annotated[str | None, Option("--from", metavar="FILE", help="Default: the data directory's store.")] = None,
    as_json: AsJson = False,
    data: Data = None,
    config: Config = None,
) -> None:
    """Move the SQLite store to PostgreSQL, whole."""
    from memvouch.cli import migrating

    with settings_for(context, data=data, config=config, database=database) as settings:
        migrating.migrate(settings, file, as_json=as_json)
