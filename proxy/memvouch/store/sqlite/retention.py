"""Retention in SQLite."""

from memvouch.store.sql.retention import SqlRetention


class SqliteRetention(SqlRetention):
    async def _most_bytes(self) -> float:
        query = """SELECT (page_count - freelist_count) * page_size
                   FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
        return float((await self._database.rows(query))[0][0])
