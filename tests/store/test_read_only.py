import pytest

from memvouch.store.database import Database


@pytest.mark.parametrize("heavy", [False, True])
async def test_a_connection_that_has_stayed_read_only_does_not_fail_a_write(tmp_path, heavy):
    database, opened = Database(tmp_path / "memvouch.db"), []

    def write(connection):
        if not opened:
            connection.execute("PRAGMA query_only = ON")
        opened.append(connection)
        connection.execute("CREATE TABLE written (number)")

    await database.write(write, patience=1, heavy=heavy)

    assert await database.rows("SELECT count(*) FROM written") == [(0,)]
    assert len(set(opened)) == 2
    await database.close()
