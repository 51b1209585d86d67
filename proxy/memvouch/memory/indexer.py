"""Indexes sources behind the requests, from queues in the store: first their words, then their facts and vectors."""

import asyncio
from collections.abc import Sequence
from itertools import groupby

from memvouch.evidence import words
from memvouch.evidence.sources import Scope, Source
from memvouch.memory import analysis, lineages
from memvouch.memory.embedding import Embeddings
from memvouch.memory.journal import PATIENCE
from memvouch.memory.readings import Readings
from memvouch.store import Store
from memvouch.store.index import Analysis

# Small batches hold the write lock for about a millisecond, so requests are not kept waiting.
_BATCH = 32
# Each is read with its whole source, and may take tens of milliseconds, after which requests may be waiting.
_COMPARED_AT_ONCE = 4


async def index_some(store: Store, readings: Readings | None = None) -> bool:
    """Indexes one batch, and says whether there may be more."""
    if waiting := await store.index.waiting(None, _BATCH):
        await store.index.add(await asyncio.to_thread(_analysed, waiting, readings or Readings()), PATIENCE)
    if readings and readings.embeddings.loading:
        return bool(waiting)  # What a fact replaces must not depend on how soon after a start it came.
    return await compare_some(store, None, PATIENCE, _COMPARED_AT_ONCE, readings) or bool(waiting)


def _analysed(waiting: Sequence[tuple[Scope, Source]], readings: Readings) -> list[Analysis]:
    """The statements stay in `readings`, for the comparison that follows."""
    return [analysis.analyse(scope, each, readings.of(scope, [each])[each.id].statements) for scope, each in waiting]


async def compare_some(
    store: Store, scope: Scope | None, patience: float, limit: int = _BATCH, readings: Readings | None = None
) -> bool:
    uncompared = await store.facts.uncompared(scope, limit)
    for own, group in groupby(uncompared, key=lambda each: each[0]):
        await lineages.compare(store, own, [fact for _, fact in group], patience, readings)
    return len(uncompared) == limit


async def embed_some(store: Store, embeddings: Embeddings) -> bool:
    """Embeds one batch, and says whether there was one. Raises EmbeddingError."""
    if not (model := await embeddings.ready()):
        return False
    if batch := await store.index.unembedded(model.identity, model.batch_characters, PATIENCE):
        texts = [(words.embedded_text(each.source, each.span), each.source.private_to) for each in batch]
        vectors = await embeddings.of_passages(model, texts)
        made = [(each.passage, vector) for each, vector in zip(batch, vectors, strict=True)]
        await store.index.add_vectors(model.identity, made, PATIENCE)
    return bool(batch)
