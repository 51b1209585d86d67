"""Which scope a provider's id was given to. Only keyed hashes are kept, which a purge makes worthless."""

import hmac
from collections.abc import Collection

from memvouch.evidence.sources import Scope
from memvouch.store.sql import Connection, Sql
from memvouch.store.sql.rows import among

# To hash more ids than this takes milliseconds.
_HEAVY = 500


def _hashes(scope: Scope, upstream: str, ids: Collection[str]) -> list[bytes]:
    named = (f"provider_id {upstream} {each}".encode(errors="surrogatepass") for each in set(ids))
    return [hmac.digest(scope.secret, each, "sha256")[:16] for each in named]


async def add(sql: Sql, scope: Scope, upstream: str, ids: Collection[str], patience: float) -> None:
    rows = [(scope.number, each) for each in _hashes(scope, upstream, ids)]
    query = "INSERT INTO provider_ids (scope, hash) VALUES (?, ?) ON CONFLICT DO NOTHING"
    await sql.within(scope).write(lambda db: db.executemany(query, rows), patience)


async def owns_all(sql: Sql, scope: Scope, upstream: str, ids: Collection[str]) -> bool:
    def work(db: Connection) -> bool:
        hashes = _hashes(scope, upstream, ids)
        query = "SELECT 1 FROM provider_ids WHERE scope = ? AND hash IN (%s)"
        return len(list(among(db, query, hashes, scope.number))) == len(hashes)

    return await sql.within(scope).read(work, heavy=len(ids) > _HEAVY)
