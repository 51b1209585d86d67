"""`memvouch status`. It only reads: it loads no model, and finishes no erasure."""

from contextlib import suppress

from rich.filesize import decimal
from rich.table import Column, Table
from rich.text import Text

from memvouch.cli import stores
from memvouch.cli.errors import no_partition
from memvouch.cli.receipts import opened
from memvouch.cli.verbs import arguments, printing
from memvouch.evidence.sources import iso_time
from memvouch.memory.embedding import local
from memvouch.memory.embedding.model import EmbeddingError
from memvouch.memory.entries import TENANT_WIDE
from memvouch.settings import EmbeddingSettings, Settings
from memvouch.store import Store
from memvouch.wire.rawjson import Json

_EMBEDDINGS = {"ready": "on this machine", "missing": "not on this machine", "remote": "at an endpoint"}


async def show(settings: Settings, partition: str | None, *, as_json: bool) -> None:
    async with opened(settings) as store:
        status = await _status(store, settings, partition if partition is None else arguments.partition(partition))
    if as_json:
        printing.print_json(status)
    else:
        _tell(status)


async def _status(store: Store, settings: Settings, partition: str | None) -> Json:
    in_use = [each for each in await store.scopes(settings.tenant) if not each.purged and each.partition != TENANT_WIDE]
    scopes = [each for each in in_use if partition in (None, each.partition)]
    if partition and not (scopes or await store.find_scope(settings.tenant, partition)):
        raise no_partition(partition)
    embeddings = availability(settings.embeddings)
    # Without a model, nothing is waiting for a vector.
    model = await store.index.latest_model() if embeddings in ("ready", "remote") else None
    partitions: list[Json] = [
        {"name": each.partition, "sources": await store.count(each), "pending": await store.index.pending(each, model)}
        for each in scopes
    ]
    return {
        "sources": sum(each["sources"] for each in partitions),
        "pending": sum(each["pending"] for each in partitions),
        "embeddings": embeddings,
        "partitions": partitions,
        "store": {"path": stores.location(settings), "bytes": await stores.size(settings, store)},
        "unfinished_erasures": [
            {"id": erasure.id, "kind": "purge" if erasure.purge else "erasure", "asked_at": iso_time(erasure.time)}
            for _, erasure in await store.erasures.unfinished(0)
        ],
        "models": {"embeddings": settings.embeddings.model or None, "review": settings.review.model or None},
    }


def availability(settings: EmbeddingSettings) -> str:
    if not settings.model or settings.base_url:
        return "remote" if settings.model else "off"
    with suppress(EmbeddingError, OSError, ValueError):
        local.locate(settings, offline=True, on_download=lambda: None)
        return "ready"
    return "missing"


def _tell(status: Json) -> None:
    store, models, unfinished = status["store"], status["models"], status["unfinished_erasures"]
    embeddings = models["embeddings"] and f"{models['embeddings']}, {_EMBEDDINGS[status['embeddings']]}"
    erasures = f"{len(unfinished):,} unfinished ({', '.join(each['id'] for each in unfinished)})"
    facts = {
        "store": f"{store['path']}, {decimal(store['bytes'])}",
        "embeddings": embeddings or "none, so recall goes by words",
        "review": models["review"] or "none",
        "erasures": f"{erasures}, which the server or the next verb finishes" if unfinished else "none unfinished",
    }
    print(*(f"{name:<12}{printing.line(fact)}" for name, fact in facts.items()), "", sep="\n")
    counts = (Column(name, justify="right") for name in ("sources", "pending"))
    table = Table("partition", *counts, box=None, pad_edge=False)
    for each in status["partitions"]:
        table.add_row(Text(printing.line(each["name"])), f"{each['sources']:,}", f"{each['pending']:,}")
    printing.print_table(table, "No partitions yet.")
