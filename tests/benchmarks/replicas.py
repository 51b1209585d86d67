"""Kills a replica and crashes PostgreSQL in turn, under mixed load, and holds both to all that was acknowledged.

    python -m tests.benchmarks.replicas [--rounds 40] [--seed 0]

Two replicas share a PostgreSQL that is started here, with fsync on, and each call goes to one of them at random.
The clients and their checks are those of `crashes`. The first loss ends the run.
"""

import argparse
import asyncio
import itertools
import random
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import aiohttp
from typer.testing import CliRunner

from memvouch.cli.main import app
from tests.benchmarks import crashes
from tests.benchmarks.serving import Worker
from tests.support import postgres
from tests.support.faults import recovered
from tests.support.marks import mark, marks_in
from tests.support.provider import Provider
from tests.support.proxy import Proxy, eventually
from tests.support.replies import Reply

_CLIENTS, _MOST_CALLS = 4, 60


class _UnavailableError(Exception):
    pass


class _Balancer(Proxy):
    def __init__(self, replicas, pick):
        super().__init__(replicas[0].session, replicas[0].provider, None)
        self._replicas, self._pick = replicas, pick
        # The state of each partition's last answer.
        self.states = {}

    async def request(self, *arguments, **named):
        answer = await self._pick.choice(self._replicas).request(*arguments, **named)
        if answer.status == 503:
            raise _UnavailableError
        return answer

    async def say(self, *arguments, partition):
        answer = await super().say(*arguments, partition=partition)
        self.states[partition] = answer.state
        return answer


class _Client(crashes.Client):
    async def work(self):
        with suppress(_UnavailableError):
            await super().work()

    async def _say(self):
        """An answer that says `degraded` has promised its receipt, and no source."""
        held, states = set(self.held), self._proxy.states
        await super()._say()
        if states.pop(self._own["partition"]) == "degraded":
            self.held = held
            self._tally["degraded answers"] += 1


async def _settled(replicas, url):
    """Every spool is written, and every erasure that was cut short has been taken over."""

    def is_finished():
        with postgres.as_superuser(url) as db:
            return not db.execute("SELECT 1 FROM erasures WHERE NOT finished").fetchall()

    for replica in replicas:
        await recovered(replica)
    await eventually(is_finished)


async def _check(replicas, clients, url):
    await _settled(replicas, url)
    for client in clients:
        await client.check()
    erased = {each for client in clients for each in client.erased}
    left = erased & marks_in(postgres.every_row(url).decode(errors="replace"))
    assert not left, f"erased text is in rows: {left}"
    words = ["receipts", "verify", "--data", str(replicas[0].data), "--database", url]
    verified = await asyncio.to_thread(CliRunner().invoke, app, words)
    assert verified.exit_code == 0, verified.output
    with postgres.as_superuser(url) as db:
        assert not db.execute("SELECT 1 FROM receipts WHERE kind = 'fork'").fetchall(), "the log has forked"


async def _run(cluster, replicas, rounds, pick, tally):
    numbers, provider, url = itertools.count(), replicas[0].provider, cluster.new_database()

    def write():
        own = mark(next(numbers))
        return f"The {own} is ready.\n```\n{f'{own} = 0; ' * pick.choice((1, 1, 1, 20, 400))}\n```"

    provider.respond = lambda _: Reply(write())
    for replica in replicas:
        replica.database_url = url
        if replica is not replicas[0]:
            shutil.copytree(replicas[0].data, replica.data, ignore=shutil.ignore_patterns("*.json"))
        await replica.start()
    balancer = _Balancer(replicas, random.Random(pick.random()))
    clients = [_Client(balancer, f"client-{n}", random.Random(pick.random()), write, tally) for n in range(_CLIENTS)]
    for round_ in range(rounds):
        working = asyncio.gather(*(client.work() for client in clients))
        await crashes._answered(tally, pick.randrange(_MOST_CALLS), working)
        if round_ % 2:
            await asyncio.to_thread(cluster.stop)
            await working
            await asyncio.to_thread(cluster.start)
        else:
            (killed := pick.choice(replicas)).kill()
            await working
            await killed.start()
        await _check(replicas, clients, url)
        provider.requests.clear()
        tally["crashes of PostgreSQL" if round_ % 2 else "kills of a replica"] += 1


async def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args(arguments)
    if not postgres.programs():
        sys.exit(postgres.MISSING)
    cluster, tally = postgres.Cluster(fsync=True), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        async with Provider().running() as provider, aiohttp.ClientSession() as session:
            replicas = [Worker(session, provider, Path(scratch, name)) for name in ("one", "two")]
            try:
                await _run(cluster.ready(), replicas, asked.rounds, random.Random(asked.seed), tally)
            finally:
                for replica in replicas:
                    replica.kill()
                cluster.remove()
    print("Nothing lost: " + ", ".join(f"{count:,} {name}" for name, count in sorted(tally.items())))
    return tally


if __name__ == "__main__":
    asyncio.run(main())
