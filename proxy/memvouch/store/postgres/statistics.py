"""Keeps the planner informed while a store is young, and grows manyfold between two rounds of autovacuum."""

from memvouch.store.postgres.database import PostgresDatabase

# Past this size, autovacuum keeps up.
_YOUNG_PAGES = 5000
_OUTGROWN = f"""SELECT CAST(CAST(oid AS regclass) AS text) FROM pg_class
    WHERE relnamespace = CAST('memvouch' AS regnamespace) AND relkind = 'r' AND relpages < {_YOUNG_PAGES}
    AND pg_relation_size(oid) > (3 * relpages + 8) * CAST(current_setting('block_size') AS bigint)"""


async def refresh(database: PostgresDatabase) -> None:
    if tables := ", ".join(name for (name,) in await database.rows(_OUTGROWN)):
        await database.read(lambda db: db.script(f"ANALYZE (SKIP_LOCKED) {tables}"), heavy=True)
