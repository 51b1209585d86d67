"""Where each of a partition's newest memories lies in the graph. It holds places and ids, and no text."""

import asyncio
import re
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from itertools import chain, islice, pairwise

import msgspec
import numpy as np
from msgspec import Struct

from memvouch.evidence import words
from memvouch.evidence.sources import Scope, Source
from memvouch.memory.embedding import Embeddings
from memvouch.memory.insights import layout, loading
from memvouch.memory.insights.layout import Indexes, Matrix
from memvouch.store import Store
from memvouch.store.sql import insights_memory
from memvouch.store.sql.insights_memory import Spot

_KEPT, _HITS_AT_ONCE, _READ = 8, 200, 300
# The largest documents get a disc each. The parts of the rest go by their meaning.
_OWN_DISCS, _FEWEST_PARTS = 40, 4
_WORD = re.compile(r"[^\W\d_]{3,24}")


class Disc(Struct, frozen=True):
    x: float
    y: float
    radius: float
    members: list[int]
    # The words that name it, each as a source and a span; or the document that it is.
    label: list[tuple[str, int, int]]
    document: str | None


class Atlas(Struct, frozen=True):
    """`name` changes whenever a place may have. `edges` are pairs of spots, by kind."""

    name: str
    total: int
    spots: list[Spot]
    places: Matrix
    discs: list[Disc]
    edges: dict[str, Indexes]


class Atlases:
    def __init__(self, store: Store, embeddings: Embeddings) -> None:
        self._store, self._embeddings, self._drawing = store, embeddings, asyncio.Lock()
        self._kept = OrderedDict[tuple[int, int], Atlas]()

    async def of(self, scope: Scope, limit: int, name: str = "") -> Atlas:
        """A caller who is looking at the one called `name` keeps it, so that nothing moves under their eyes."""
        key = scope.number, limit
        if (kept := self._kept.get(key)) and kept.name == name:
            return kept
        spots, total = await insights_memory.spots(self._store.sql, scope, limit)
        waiting = await self._store.index.pending(scope, self._embeddings.identity)
        name = blake2b(msgspec.json.encode([spots, total, waiting > 0]), key=scope.secret, digest_size=8).hexdigest()
        async with self._drawing:
            if not ((kept := self._kept.get(key)) and kept.name == name):
                kept = await self._drawn(scope, name, spots, total)
            self._kept[key] = kept
            self._kept.move_to_end(key)
            while len(self._kept) > _KEPT:
                self._kept.popitem(last=False)
        return kept

    async def _drawn(self, scope: Scope, name: str, spots: list[Spot], total: int) -> Atlas:
        if not spots:
            return Atlas(name, 0, [], np.zeros((0, 2), np.float32), [], {})
        sources = await loading.sources(self._store, scope, (spot.source for spot in spots))
        vectors, model = dict[int | None, bytes](), self._embeddings.identity
        async for some in loading.in_turns((spot.passage for spot in spots if spot.passage and model), _HITS_AT_ONCE):
            vectors |= {hit.number: hit.vector for hit in await self._store.index.hits(scope, some, model)}
        own = [vectors.get(spot.passage, b"") for spot in spots]
        return await asyncio.to_thread(_laid_out, name, total, spots, sources, own)


def _laid_out(name: str, total: int, spots: list[Spot], sources: Mapping[str, Source], vectors: list[bytes]) -> Atlas:
    texts = [sources[s.source].text[s.start : s.stop][:_READ] if s.source in sources else "" for s in spots]
    terms = [words.terms(text) for text in texts]
    lineages, documents = _grouped([each.lineage for each in spots]), _grouped([each.document for each in spots])
    families = np.arange(len(spots))
    for members in lineages.values():
        families[members] = members[-1]
    rows = layout.features(terms, vectors)[families]
    largest = sorted(documents.items(), key=lambda each: -len(each[1]))[:_OWN_DISCS]
    groups: list[tuple[str | None, list[int]]] = [(str(id_), own) for id_, own in largest if len(own) >= _FEWEST_PARTS]
    if len(rest := np.setdiff1d(np.arange(len(spots)), [at for _, members in groups for at in members])):
        groups += [(None, rest[own].tolist()) for own in _grouped(layout.clusters(rows[rest]).tolist()).values()]
    radii = [layout.radius(len(members)) for _, members in groups]
    centres = layout.discs(np.array([rows[members].mean(axis=0) for _, members in groups]), radii)
    places, discs, alike = np.empty((len(spots), 2), np.float32), [], list[tuple[int, int]]()
    everywhere = Counter(term for own in terms for term in set(own))
    for (document, members), centre, radius in zip(groups, centres, radii, strict=True):
        members.sort(key=lambda at: families[at])
        places[members] = centre + layout.within_disc(rows[members], in_order=bool(document))
        alike += [(members[one], members[other]) for one, other in layout.similar(rows[members], families[members])]
        label = [] if document else list(_label(members, spots, texts, terms, everywhere))
        discs.append(Disc(float(centre[0]), float(centre[1]), radius, members, label, document))
    edges = {
        "similar": alike,
        "part": [pair for members in documents.values() for pair in pairwise(members)],
        "version": [pair for members in lineages.values() for pair in pairwise(members)],
    }
    return Atlas(name, total, spots, places, discs, {k: np.array(v, np.intp).reshape(-1, 2) for k, v in edges.items()})


def _grouped(keys: Sequence[int | str | None]) -> dict[int | str, list[int]]:
    found = defaultdict[int | str, list[int]](list)
    for at, key in enumerate(keys):
        if key is not None:
            found[key].append(at)
    return found


def _label(
    members: list[int], spots: Sequence[Spot], texts: Sequence[str], terms: Sequence[list[str]], held: Counter[str]
) -> Iterator[tuple[str, int, int]]:
    """Two words that are common here and rare elsewhere, as someone spelt them."""
    here = Counter(chain.from_iterable(set(terms[at]) for at in members))
    ranked = sorted((-count * count / held[term], -len(term), term) for term, count in here.items())
    for term in islice((term for *_, term in ranked if _WORD.fullmatch(term)), 2):
        at = next(at for at in members if term in terms[at])
        if word := next((each for each in _WORD.finditer(texts[at]) if words.terms(each[0]) == [term]), None):
            yield spots[at].source, spots[at].start + word.start(), spots[at].start + word.end()
