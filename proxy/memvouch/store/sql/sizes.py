"""How much text a tenant has stored."""

from collections import Counter

from msgspec import Struct

from memvouch.store.sql import Connection, Sql


class Sizes(Struct, frozen=True):
    """Bytes by scope, of the sources up to `through`, as they were after so many erasures."""

    by_scope: dict[int, int] = {}
    through: int = 0
    erasures: int = 0


async def measure(sql: Sql, tenant: str, before: Sizes) -> Sizes:
    """Reads only what has been stored since `before`, unless something has gone."""
    # SQLite's `length` of a text counts characters, and stops at a NUL.
    query = """SELECT scope, sum(length(CAST(text AS BLOB)) + coalesce(length(CAST(metadata AS BLOB)), 0))
                FROM sources WHERE scope IN (SELECT number FROM scopes WHERE tenant = ?) AND number > ? AND number <= ?
                GROUP BY scope"""

    def work(db: Connection) -> Sizes:
        counted = db.execute("SELECT coalesce(sum(erasures), 0) FROM scopes WHERE tenant = ?", (tenant,))
        erasures = int(counted.fetchone()[0])
        start = before if erasures == before.erasures else Sizes()
        through = db.execute("SELECT coalesce(max(number), 0) FROM sources").fetchone()[0]
        added = {scope: int(count) for scope, count in db.execute(query, (tenant, start.through, through))}
        return Sizes(dict(Counter(start.by_scope) + Counter(added)), through, erasures)

    return await sql.read(work, heavy=True)
