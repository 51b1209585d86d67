"""Reads the passages that a search found."""

from collections.abc import Iterable
from typing import Any

from memvouch.store.index import Hit
from memvouch.store.sql.index import MODEL
from memvouch.store.sql.rows import AUTHORITIES, LANES

COLUMNS = f"""passages.number, sources.id, start, stop, thread, place, authority, lane, terms,
              speaker, withdrawn, model IS NOT NULL, iif(model = {MODEL}, vector, x'')"""
JOINS = "CROSS JOIN sources ON sources.number = source LEFT JOIN vectors ON passage = passages.number"


def hits_of(rows: Iterable[Any]) -> list[Hit]:
    hits = []
    for number, id_, start, stop, thread, place, authority, lane, terms, speaker, withdrawn, embedded, vector in rows:
        said, _, days = terms.partition("\t")
        where = number, id_, (start, stop), thread, place, AUTHORITIES[authority], LANES[lane]
        hits.append(Hit(*where, f" {said} ", days, speaker, withdrawn > 0, embedded > 0, vector))
    return hits
