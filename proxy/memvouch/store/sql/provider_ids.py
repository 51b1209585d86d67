"""Which scope a provider's id was given to. Only keyed hashes are kept, which a purge makes worthless."""

import hmac
from collections.abc import Collection

from memvouch.evidence.sources import Scope
from memvouch.store.sql import Connection, Sql

_AT_ONCE = 500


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
        for some in (hashes[at : at + _AT_ONCE] for at in range(0, len(hashes), _AT_ONCE)):
            query = f"SELECT count(*) FROM provider_ids WHERE scope = ? AND hash IN ({', '.join('?' * len(some))})"
            if db.execute(query, (scope.number, *some)).fetchone()[0] < len(some):
                return False
        return True

    return await sql.within(scope).read(work, heavy=len(ids) > _AT_ONCE)
