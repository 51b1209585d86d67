"""Ways to take the store from a proxy, and to see it come back."""

import asyncio
import sqlite3
from contextlib import closing, contextmanager

from memvouch.memory.upkeep import Upkeep
from tests.support import postgres
from tests.support.proxy import eventually


def connection(proxy):
    if url := proxy.database_url:
        return closing(postgres.as_superuser(url))
    return closing(sqlite3.connect(proxy.data / "memvouch.db", isolation_level=None))


@contextmanager
def locked(proxy):
    """Holds the store's write lock, as another program might."""
    with connection(proxy) as other:
        other.execute(postgres.LOCK_FOR_WRITING if proxy.database_url else "BEGIN IMMEDIATE")
        yield


@contextmanager
def broken(proxy):
    """Makes reads fail as well as writes."""
    with connection(proxy) as other:
        other.execute("ALTER TABLE sources RENAME TO misplaced")
        yield
        other.execute("ALTER TABLE misplaced RENAME TO sources")


async def stop_upkeep():
    """Ends the background jobs of every proxy in this process, for a test that must be the only one to write."""
    jobs = [task for task in asyncio.all_tasks() if getattr(task.get_coro(), "cr_code", None) is Upkeep.run.__code__]
    for job in jobs:
        job.cancel()
    await asyncio.wait(jobs)


async def health(proxy):
    return (await proxy.request("GET", "/healthz")).json["status"]


async def recovered(proxy):
    async def is_ok():
        return await health(proxy) == "ok"

    await eventually(is_ok)
