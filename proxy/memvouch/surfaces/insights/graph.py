"""The graph, by viewport. Text and states are read afresh for what is in view, so nothing erased is ever shown."""

import asyncio
import math
import time
from collections.abc import Mapping

import numpy as np

from memvouch.evidence.sources import Source
from memvouch.gateway.callers import Right
from memvouch.gateway.errors import invalid
from memvouch.memory.insights import versions
from memvouch.memory.insights.atlas import Atlas, Disc
from memvouch.memory.insights.layout import SPACING
from memvouch.memory.insights.versions import Histories
from memvouch.memory.service import Memory
from memvouch.store.sql import insights_memory
from memvouch.surfaces.calls import Call, Needing, Routes
from memvouch.surfaces.insights import queries
from memvouch.wire.rawjson import Json

SIZES = "500", "2000", "10000", "20000"
_MOST_NODES, _SHOWN_CHARACTERS = 500, 160
Box = tuple[float, float, float, float]


def _box(call: Call) -> Box:
    if (given := call.request.query.get("box")) is None:
        return -math.inf, -math.inf, math.inf, math.inf
    try:
        left, top, right, bottom = map(float, given.split(","))
        if left <= right and top <= bottom:
            return left, top, right, bottom
    except ValueError:
        pass
    raise invalid("`box` must be four numbers: left,top,right,bottom")


def _in_view(atlas: Atlas, box: Box, lapsing: set[str]) -> tuple[list[int], int]:
    """If there are too many, those that are marked come first, then those with versions, and then the newest."""
    places, spots = atlas.places.astype(float), atlas.spots
    inside = np.flatnonzero(((places >= box[:2]) & (places <= box[2:])).all(axis=1)).tolist()
    inside.sort(key=lambda at: (spots[at].source not in lapsing, spots[at].lineage is None, -at))
    return sorted(inside[:_MOST_NODES]), len(inside)


def _node(atlas: Atlas, at: int, source: Source, known: Histories, now: float) -> Json:
    spot, (x, y) = atlas.spots[at], atlas.places[at].tolist()
    outdated = spot.lineage is not None and spot.order in known.outdated
    return {
        "id": at,
        "x": round(x, 1),
        "y": round(y, 1),
        "source": source.id,
        "document": spot.document,
        "text": source.text[spot.start : spot.stop][:_SHOWN_CHARACTERS],
        "state": versions.state_of(source, now, outdated=outdated),
    }


def _disc(disc: Disc, sources: Mapping[str, Source], names: Mapping[str, str]) -> Json:
    said = (sources[id_].text[start:stop] for id_, start, stop in disc.label if id_ in sources)
    label = names.get(disc.document, "") if disc.document else ", ".join(said)
    place = {"x": round(disc.x, 1), "y": round(disc.y, 1), "radius": round(disc.radius, 1)}
    return {**place, "count": len(disc.members), "label": label, "document": disc.document}


def routes(memory: Memory) -> Routes:
    store = memory.store

    async def graph(call: Call) -> Json:
        limit, box, now = int(queries.choice(call, "newest", SIZES, SIZES[0])), _box(call), time.time()
        if not (scope := await memory.journal.find_scope(call.partition)):
            return {"layout": "", "total": 0, "placed": 0, "in_view": 0, "groups": [], "nodes": [], "edges": []}
        atlas = await memory.atlases.of(scope, limit, call.request.query.get("layout", ""))
        lapsing = await insights_memory.listed(store.sql, scope, insights_memory.Filter(lapsing=True), "", limit)
        shown, count = await asyncio.to_thread(_in_view, atlas, box, set(lapsing.ids))
        ids = {atlas.spots[at].source for at in shown} | {id_ for disc in atlas.discs for id_, *_ in disc.label}
        sources = {each.id: each for each in await store.sources(scope, ids) if each.has_text}
        known = await versions.of(
            store, scope, {atlas.spots[at].source for at in shown if atlas.spots[at].lineage}, now
        )
        firsts = [atlas.spots[disc.members[0]].source for disc in atlas.discs if disc.document]
        names = {each.id: each.name for each in (await memory.documents.owners(scope.partition, firsts)).values()}
        shown = [at for at in shown if atlas.spots[at].source in sources]
        return {
            "layout": atlas.name,
            "total": atlas.total,
            "placed": len(atlas.spots),
            "in_view": count,
            "spacing": SPACING,
            "groups": [_disc(each, sources, names) for each in atlas.discs],
            "nodes": [_node(atlas, at, sources[atlas.spots[at].source], known, now) for at in shown],
            "edges": [
                {"kind": kind, "from": one, "to": other}
                for kind, pairs in atlas.edges.items()
                for one, other in pairs[np.isin(pairs, shown).all(axis=1)].tolist()
            ],
        }

    return [("GET", "/graph", Needing(Right.READ, graph))]
