"""Finds the sources of a conversation: by the link that the memory API gave them, or by their parents."""

from memvouch.evidence.sources import Authority, Kind, Lane, Scope, Source, Status
from memvouch.store.sql import Connection, Sql


async def held(sql: Sql, scope: Scope, link: bytes) -> dict[str, Source]:
    """By id, oldest first and without their text. There may be thousands, so it leaves the event loop."""
    query = "SELECT id, authority, kind, observed_at, status, number FROM sources WHERE scope = ? AND link = ?"

    def read(db: Connection) -> dict[str, Source]:
        # Asked to sort them, SQLite might walk the whole scope in order.
        rows = sorted(db.execute(query, (scope.number, link)), key=lambda row: row[-1])
        return {
            id_: Source(id_, "", Authority(authority), Lane.CAPTURED, Kind(kind), moment, Status(status))
            for id_, authority, kind, moment, status, _ in rows
        }

    return await sql.within(scope).read(read, heavy=True)


async def path(sql: Sql, scope: Scope, first: str, last: str, limit: int) -> list[str]:
    """The ids of a conversation's sources, in order. It starts later if retention has taken one, or past `limit`."""
    query = """WITH RECURSIVE path (id, parent, depth) AS (
                   SELECT id, parent, 1 FROM sources WHERE scope = ? AND id = ?
                   UNION ALL
                   SELECT sources.id, sources.parent, depth + 1 FROM path
                   CROSS JOIN sources ON sources.scope = ? AND sources.id = path.parent
                   WHERE path.id != ? AND depth < ?)
               SELECT id FROM path ORDER BY depth DESC"""
    found = await sql.within(scope).rows(query, (scope.number, last, scope.number, first, limit), heavy=True)
    return [id_ for (id_,) in found]
