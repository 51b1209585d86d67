"""`mcp`."""

from typing import Annotated

import typer
from typer import Option

from memvouch.cli.commands.shared import STYLE, Config, Data, Database, run

app = typer.Typer(**STYLE)


@app.command()
def mcp(
    context: typer.Context,
    partition: Annotated[
        str | None, Option(metavar="NAME", help="Whose memory. Default: MEMVOUCH_PARTITION, else this project's.")
    ] = None,
    upstream: Annotated[
        str, Option(metavar="NAME", help="The upstream whose model uses the tools, if it is a private one.")
    ] = "",
    data: Data = None,
    config: Config = None,
    database: Database = None,
    offline: Annotated[bool, Option("--offline", help="Never download a model or vocabulary.")] = False,
) -> None:
    """Serve memory to an MCP client on standard input and output."""
    from memvouch.cli import stdio

    run(context, lambda settings: stdio.serve(settings, partition, upstream))
