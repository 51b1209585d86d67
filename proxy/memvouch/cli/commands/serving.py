"""`serve` and `demo`."""

from typing import Annotated

import typer
from typer import Option

from memvouch.cli import signals
from memvouch.cli.commands.shared import (
    STYLE,
    Config,
    Data,
    Database,
    settings_for,
)

app = typer.Typer(**STYLE)


@app.command()
def serve(
    context: typer.Context,
    host: Annotated[str | None, Option(help="Default: 127.0.0.1. Any but loopback needs keys.")] = None,
    port: Annotated[int | None, Option(help="Default: 8484.")] = None,
    data: Data = None,
    config: Config = None,
    offline: Annotated[bool | None, Option("--offline", help="Never download the tokenizer or the model.")] = None,
    openai: Annotated[str | None, Option(metavar="BASE_URL", help="The base URL that OpenAI's SDK would take.")] = None,
    anthropic: Annotated[str | None, Option(metavar="BASE_URL", help="The one that Anthropic's would.")] = None,
    database: Database = None,
    workers: Annotated[int | None, Option(metavar="N", help="Processes that share the port. Default: 1.")] = None,
    memory: Annotated[str | None, Option(metavar="URL", help="A gateway that is to keep the memory.")] = None,
) -> None:
    """Run the proxy."""
    from memvouch.cli import starting

    with starting.quickly():
        from memvouch.cli import serve as command

    flags = {"host": host, "port": port, "offline": offline or None, "openai": openai, "anthropic": anthropic}
    flags |= {"memory": memory}
    with settings_for(context, data=data, config=config, database=database, workers=workers, **flags) as settings:
        command.serve(settings)


@app.command()
def demo() -> None:
    """Show the job in a few seconds, with no key and no network."""
    from memvouch.cli import demo as command

    with signals.interruptible():
        command.demo()
