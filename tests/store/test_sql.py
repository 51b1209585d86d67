"""What code that is written over `store.sql` may rely on, in either database."""

import asyncio

import pytest

from memvouch.store import StoreError
from memvouch.store.sql.rows import LIST, listed

ADD = "INSERT INTO progress VALUES (?, ?)"


async def test_values_and_lists_mean_the_same(sql):
    names = ["a'?:b", 'c"\\,{}', "NULL", "é\uffff0000\n"]
    await sql.write(lambda db: db.executemany(ADD, [(name, 1 << 40) for name in names]), 1)

    assert await sql.rows(f"SELECT job FROM progress WHERE job IN {LIST} ORDER BY job", (listed(names),)) == [
        (name,) for name in sorted(names)
    ]
    assert await sql.rows(f"SELECT count(*) FROM progress WHERE number NOT IN {LIST}", (listed([0]),)) == [(4,)]
    assert await sql.rows(f"SELECT job FROM progress WHERE job IN {LIST}", (listed([]),)) == []
    query = "SELECT sum(number), ':x?' FROM progress WHERE (:job IS NULL OR job = :job) AND number < 1 << 62"
    [(total, quoted)] = await sql.rows(query, {"job": None})
    assert (total, type(total), quoted) == (4 << 40, int, ":x?")
    assert await sql.rows(query, {"job": "NULL"}) == [(1 << 40, ":x?")]


async def test_a_write_that_fails_leaves_nothing_and_quotes_nothing(sql):
    with pytest.raises(StoreError) as raised:
        await sql.write(lambda db: db.executemany(ADD, [("private", 1), ("private", 2)]), 1)

    assert "private" not in str(raised.value)
    assert await sql.rows("SELECT job FROM progress") == [("review",)]


async def test_writers_that_update_first_lose_no_count(sql):
    def add_one(db):
        return db.execute("UPDATE progress SET number = number + 1 RETURNING number").fetchall()[0][0]

    assert sorted(await asyncio.gather(*(sql.write(add_one, 30) for _ in range(20)))) == list(range(1, 21))
