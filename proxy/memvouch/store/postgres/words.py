"""The table `words`, which lists the passages that hold each term."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from memvouch.evidence.sources import Scope
from memvouch.store.postgres.dialect import ArrayLiteral
from memvouch.store.sql import Connection, words

_PAIRS = "unnest(CAST(? AS bigint[]), CAST(? AS bigint[])) AS pairs (term, passage)"
_NEWEST = "(SELECT string_agg(int8send(passage), x'' ORDER BY passage DESC) FROM (%s) AS newest)"


def postings(scope: Scope, passages: Sequence[tuple[int, str]]) -> list[tuple[int, int]]:
    """Each term's hash with its passage."""
    held = [(number, set(terms.split())) for number, terms in passages]
    hashes = {term: _hash(scope, term) for term in set[str]().union(*(terms for _, terms in held))}
    return list({(hashes[term], number) for number, terms in held for term in terms})


def add(db: Connection, scope: Scope, passages: Sequence[tuple[int, str]]) -> None:
    query = f"INSERT INTO words SELECT ?, term, passage FROM {_PAIRS} ON CONFLICT DO NOTHING"
    db.execute(query, (scope.number, *_columns(postings(scope, passages))))


def remove(db: Connection, scope: Scope, passages: Sequence[tuple[int, str]]) -> None:
    # By the rows' places, since the planner might otherwise join the pairs to all the words of the scope.
    query = f"""DELETE FROM words WHERE ctid = ANY(ARRAY(SELECT (SELECT ctid FROM words
                WHERE scope = ? AND term = pairs.term AND passage = pairs.passage) FROM {_PAIRS}))"""
    if passages:
        db.execute(query, (scope.number, *_columns(postings(scope, passages))))


def holding(db: Connection, scope: Scope, groups: Sequence[Sequence[str]], most: int) -> list[NDArray[np.int64]]:
    """A `words.Holding`, for groups of one size, in one round trip."""
    columns = [[_hash(scope, term) for term in column] for column in zip(*groups, strict=True)]
    names = [f"term{at}" for at in range(len(columns))]
    also = "AND EXISTS (SELECT 1 FROM words WHERE scope = :scope AND term = %s AND passage = first.passage)"
    found = f"""SELECT passage FROM words first WHERE scope = :scope AND term = term0
                {" ".join(also % name for name in names[1:])} ORDER BY passage DESC LIMIT :most"""
    query = f"""SELECT {_NEWEST % found} FROM unnest({", ".join(f"CAST(:{name} AS bigint[])" for name in names)})
                WITH ORDINALITY AS asked ({", ".join(names)}, place) ORDER BY place"""
    values = {"scope": scope.number, "most": most, **dict(zip(names, map(_array, columns), strict=True))}
    return [np.frombuffer(packed or b"", ">i8").astype(np.int64) for (packed,) in db.execute(query, values)]


def _hash(scope: Scope, term: str) -> int:
    return int.from_bytes(words.token(scope, term))


def _columns(pairs: Sequence[tuple[int, int]]) -> tuple[ArrayLiteral, ArrayLiteral]:
    return _array([term for term, _ in pairs]), _array([passage for _, passage in pairs])


def _array(numbers: Sequence[int]) -> ArrayLiteral:
    return ArrayLiteral(f"{{{','.join(map(str, numbers))}}}")
