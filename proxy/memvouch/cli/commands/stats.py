"""`memvouch stats`."""

from enum import StrEnum
from typing import Annotated

import typer
from typer import Option

from memvouch.cli.commands.shared import STYLE, AsJson, Config, Data, Database, Partition, run

app = typer.Typer(**STYLE)


class Period(StrEnum):
    AUTO = "auto"
    HOUR = "1h"
    SIX_HOURS = "6h"
    DAY = "24h"
    WEEK = "7d"
    MONTH = "30d"
    QUARTER = "90d"
    ALL = "all"


@app.command()
def stats(
    context: typer.Context,
    period: Annotated[Period, Option(case_sensitive=False, help="auto fits the traffic, up to 30 days.")] = Period.AUTO,
    partition: Partition = None,
    model: Annotated[str | None, Option(metavar="NAME", help="Only this model's requests.")] = None,
    key: Annotated[str | None, Option(metavar="ID", help="Only those that came with this key.")] = None,
    tenant: Annotated[str | None, Option(metavar="NAME", help="Whose requests. Default: the setting.")] = None,
    as_json: AsJson = False,
    data: Data = None,
    config: Config = None,
    database: Database = None,
) -> None:
    """Show what was saved and spent, as the console's overview does."""
    from memvouch.cli.explain import overview

    asked = overview.Asked(period, tenant, partition, model, key)
    run(context, lambda settings: overview.show(settings, asked, as_json=as_json))
