"""`keys`, `tenants` and `credentials`."""

from typing import Annotated

import typer
from typer import Argument, Option

from memvouch.cli.commands.shared import STYLE, AsJson, Config, Data, Database, either, run

keys, tenants, credentials = (typer.Typer(**STYLE) for _ in range(3))

KeyId = Annotated[str, Argument(metavar="ID", help="As `memvouch keys list` gives it.")]
Upstream = Annotated[str, Argument(help="openai, anthropic, or one from the settings.")]
Tenant = Annotated[str | None, Option(metavar="NAME", help="Default: local.")]
Owner = Annotated[str | None, Option("--tenant", metavar="NAME", help="Only this tenant's. Default: everyone's.")]
Rate = Annotated[int | None, Option(min=0, max=1_000_000, metavar="N", help="0 sets no limit.")]
Budget = Annotated[int | None, Option(min=0, max=10**15, metavar="N", help="Input and output, by UTC.")]
Quota = Annotated[int | None, Option(min=0, max=10**15, metavar="N", help="Of stored text.")]
Scopes = Annotated[
    list[str] | None,
    Option(
        "--scope",
        metavar="SCOPE",
        help="memory:read, memory:write, memory:delete and receipt:read, which are the default; "
        "memory:partition; admin. Repeat it, or use commas.",
    ),
]


def _limits(context: typer.Context) -> dict[str, int | None]:
    names = "requests_per_minute", "tokens_per_day", "tokens_per_month", "megabytes"
    return {name: context.params[name] for name in names}


@keys.callback(invoke_without_command=True)
def _keys(
    context: typer.Context, as_json: AsJson = False, data: Data = None, config: Config = None, database: Database = None
) -> None:
    """Make, limit and revoke a gateway's API keys. By itself, it lists them."""
    if context.invoked_subcommand is None:
        list_keys(context)


@keys.command("create")
def create_key(
    context: typer.Context,
    name: Annotated[str, Argument(help="Who or what it is for.")],
    tenant: Tenant = None,
    scopes: Scopes = None,
    partition: Annotated[str | None, Option(metavar="NAME", help="What it is held to. Default: its name.")] = None,
    expires: Annotated[str | None, Option(metavar="DATE", help="An ISO 8601 date or time.")] = None,
    requests_per_minute: Rate = None,
    tokens_per_day: Budget = None,
    tokens_per_month: Budget = None,
    megabytes: Quota = None,
    as_json: AsJson = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
) -> None:
    """Make a key, and print it once."""
    from memvouch.cli import access

    asked, as_json = (name, scopes or (), partition, expires, _limits(context)), either(context, "as_json")
    run(context, lambda settings: access.create_key(settings, tenant, access.terms_of(*asked), as_json=as_json))


@keys.command("list")
def list_keys(
    context: typer.Context,
    tenant: Owner = None,
    as_json: AsJson = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
) -> None:
    """List the keys, with their scopes and limits."""
    from memvouch.cli import access

    run(context, lambda settings: access.list_keys(settings, tenant, as_json=either(context, "as_json")))


@keys.command("limit")
def limit_key(
    context: typer.Context,
    key: KeyId,
    requests_per_minute: Rate = None,
    tokens_per_day: Budget = None,
    tokens_per_month: Budget = None,
    megabytes: Quota = None,
    as_json: AsJson = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
) -> None:
    """Change a key's limits. Those that are not given stay."""
    from memvouch.cli import access

    as_json = either(context, "as_json")
    run(context, lambda settings: access.change_key(settings, key, _limits(context), as_json=as_json))


@keys.command("revoke")
def revoke_key(
    context: typer.Context,
    key: KeyId,
    as_json: AsJson = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
) -> None:
    """Refuse a key from its next request on. Its memory stays."""
    from memvouch.cli import access

    run(context, lambda settings: access.change_key(settings, key, None, as_json=either(context, "as_json")))


@tenants.callback(invoke_without_command=True)
def _tenants(
    context: typer.Context, as_json: AsJson = False, data: Data = None, config: Config = None, database: Database = None
) -> None:
    """Limit a gateway's tenants. By itself, it lists them with what they have used."""
    from memvouch.cli import access

    if context.invoked_subcommand is None:
        run(context, lambda settings: access.tenants(settings, None, {}, as_json=as_json))


@tenants.command("limit")
def limit_tenant(
    context: typer.Context,
    name: Annotated[str, Argument(help="The tenant.")],
    requests_per_minute: Rate = None,
    tokens_per_day: Budget = None,
    tokens_per_month: Budget = None,
    megabytes: Quota = None,
    as_json: AsJson = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
) -> None:
    """Change the limits that all of a tenant's keys share. Those that are not given stay."""
    from memvouch.cli import access

    run(context, lambda settings: access.tenants(settings, name, _limits(context), as_json=either(context, "as_json")))


@credentials.callback(invoke_without_command=True)
def _credentials(
    context: typer.Context, as_json: AsJson = False, data: Data = None, config: Config = None, database: Database = None
) -> None:
    """Keep providers' keys for a gateway's callers. By itself, it lists them, without the secrets."""
    from memvouch.cli import access

    if context.invoked_subcommand is None:
        run(context, lambda settings: access.list_credentials(settings, as_json=as_json))


@credentials.command("set")
def set_credential(
    context: typer.Context,
    upstream: Upstream,
    tenant: Owner = None,
    header: Annotated[str, Option(metavar="NAME", help="Where it goes, such as api-key. Default: by protocol.")] = "",
    data: Data = None,
    config: Config = None,
    database: Database = None,
) -> None:
    """Encrypt and store a provider's key, from a prompt or from standard input."""
    from memvouch.cli import access

    run(context, lambda settings: access.set_credential(settings, upstream, tenant, header))


@credentials.command("remove")
def remove_credential(
    context: typer.Context,
    upstream: Upstream,
    tenant: Owner = None,
    data: Data = None,
    config: Config = None,
    database: Database = None,
) -> None:
    """Remove a provider's key."""
    from memvouch.cli import access

    run(context, lambda settings: access.remove_credential(settings, upstream, tenant))


@credentials.command()
def rotate(context: typer.Context, data: Data = None, config: Config = None, database: Database = None) -> None:
    """Encrypt every credential under a new master key, while serving."""
    from memvouch.cli import access

    run(context, access.rotate)


@credentials.command("master-key")
def master_key() -> None:
    """Print a new master key, for a file that replicas share."""
    from memvouch.gateway.access import vault

    typer.echo(vault.new_master_key(), nl=False)
