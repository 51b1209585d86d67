import pytest

from memvouch.store.postgres import PostgresStore


@pytest.fixture
async def store(database_url):
    opened = PostgresStore(database_url)
    yield opened
    await opened.close()
