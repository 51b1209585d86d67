"""`hermes install`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from memvouch.cli.commands.shared import STYLE

app = typer.Typer(**STYLE)
_hermes = typer.Typer(no_args_is_help=True, help="Make memvouch the memory of Hermes Agent.", **STYLE)
app.add_typer(_hermes, name="hermes")

Home = Annotated[str | None, Option(metavar="DIR", help="Hermes' home. Default: HERMES_HOME, or its active profile.")]
Url = Annotated[str | None, Option(help="The server, if it is not at http://127.0.0.1:8484.")]
Partition = Annotated[str | None, Option(metavar="NAME", help="Whose memory Hermes is to use.")]


@_hermes.command()
def install(home: Home = None, url: Url = None, partition: Partition = None) -> None:
    """Copy the memory provider into Hermes' plugins, or bring that copy up to date."""
    from memvouch.clients.hermes import config, host

    given = {name: value for name, value in (("url", url), ("partition", partition)) if value is not None}
    try:
        root = Path(home).expanduser() if home else host.home()
        folder = root / "plugins" / "memvouch"
        config.save(root, given)
        _copy(Path(host.__file__).parent, folder)
    except (config.ConfigError, OSError, RuntimeError) as error:
        typer.echo(f"memvouch: the plugin was not installed: {error}", err=True)
        raise typer.Exit(1) from None
    typer.echo(f"Installed the plugin in {folder}, with its settings in {root / config.FILE}.")
    typer.echo("Turn it on with: hermes memory setup memvouch")


def _copy(source: Path, folder: Path) -> None:
    files = {path.name: path.read_bytes() for path in source.iterdir() if path.suffix in (".py", ".yaml")}
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
