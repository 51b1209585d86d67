"""`wrap`, `stop` and `doctor`."""

import sys
from typing import Annotated

import typer
from typer import Argument, Option

from memvouch.cli.commands.shared import STYLE, AsJson, Config, Data, Database, named_partition, settings_for

app = typer.Typer(**STYLE)

Port = Annotated[int | None, Option(help="For a proxy that has to be started. Default: 8484, or else a free one.")]
Offline = Annotated[bool, Option("--offline", help="A proxy that has to be started downloads nothing.")]


def _require_posix() -> None:
    if sys.platform == "win32":
        typer.echo("memvouch: this command needs Linux, macOS or WSL; `memvouch serve` runs anywhere", err=True)
        raise typer.Exit(1)


@app.command(context_settings={"allow_interspersed_args": False})
def wrap(
    context: typer.Context,
    command: Annotated[list[str], Argument(metavar="COMMAND...", help="claude, codex, aider, opencode or any other.")],
    partition: Annotated[str | None, Option(metavar="NAME", help="Whose memory. Default: this project's.")] = None,
    openai: Annotated[str | None, Option(metavar="BASE_URL", help="This run's upstream for OpenAI's APIs.")] = None,
    anthropic: Annotated[str | None, Option(metavar="BASE_URL", help="The one for Anthropic's.")] = None,
    no_mcp: Annotated[bool, Option("--no-mcp", help="Do not give the tool the MCP server.")] = False,
    port: Port = None,
    offline: Offline = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
) -> None:
    """Run a coding agent, or any program, through the proxy.

    The proxy is started if it is not running, and stays. Flags for memvouch go before the command; everything after
    its name is the command's own. None of your files is changed.
    """
    _require_posix()
    from memvouch.cli.agents import child, wrapping
    from memvouch.settings import Api

    upstreams = {api: url for api, url in ((Api.OPENAI, openai), (Api.ANTHROPIC, anthropic)) if url}
    asked = wrapping.Asked(command, named_partition(partition), upstreams, not no_mcp, config)
    with settings_for(context, port=port, offline=offline or None, data=data, config=config, database=database) as own:
        status = wrapping.wrap(own, asked)
    child.end_as(status)


@app.command()
def stop(context: typer.Context, data: Data = None, config: Config = None) -> None:
    """Stop the proxy, once the answers that are under way have finished."""
    _require_posix()
    from memvouch.cli.agents import proxies

    with settings_for(context, data=data, config=config) as settings:
        stopped = [f"Stopped the proxy at {each.url}." for each in proxies.stop(settings)]
    typer.echo("\n".join(stopped) or f"No proxy is running for {settings.data}.")


@app.command()
def doctor(
    context: typer.Context,
    port: Annotated[int | None, Option(help="Default: 8484.")] = None,
    offline: Annotated[bool, Option("--offline", help="Call no upstream outside this machine.")] = False,
    as_json: AsJson = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
) -> None:
    """Check the port, store, models, upstreams and agents' settings, and name each fix."""
    _require_posix()
    from memvouch.cli.agents import doctor as command

    flags = {"port": port, "offline": offline or None, "data": data, "config": config, "database": database}
    raise typer.Exit(command.doctor(flags, as_json=as_json))
