"""Schemathesis on the memory API of a proxy that this test starts, by that proxy's own OpenAPI document.

FUZZ_SECONDS=60 FUZZ_SEED=1 pytest tests/interop/test_schemathesis.py -s
"""

import logging
import os

import pytest
from aiohttp.http_exceptions import BadHttpMessage

from memvouch.gateway.callers import Right
from tests.interop import programs
from tests.support.conversations import Conversation
from tests.support.files import Shelf
from tests.support.keys import new_key
from tests.support.prompts import CHAT


@pytest.mark.parametrize("phase", ["fuzzing", "stateful"])
async def test_no_call_fails_or_strays_from_the_document(proxy, sandbox, caplog, phase):
    # So that the listings give ids to follow.
    await proxy.remember("Standup is at 9:00.", {"topic": "standup"})
    await proxy.remember("Standup moved to 9:30.", {"topic": "standup"})
    await Shelf(proxy).put("# Rooms\nStandup is in the attic.", "rooms.md")
    await proxy.indexed()
    await proxy.say(Conversation(CHAT), "When is standup?", "I suggest we move it to ten.")
    key = await new_key(proxy, scopes=Right)
    flags = {
        "max-time": os.environ.get("FUZZ_SECONDS", "60"),
        "seed": os.environ.get("FUZZ_SEED", "1"),
        "phases": phase,
        "max-examples": 10,
        "checks": "all",
        # No schema can say that a date must exist, or that `confirm` must be the partition's name.
        "exclude-checks": "positive_data_acceptance",
        # It would find its own key in the listing.
        "exclude-operation-id": "revoke_key",
        "suppress-health-check": "all",
    }
    command = [programs.from_pypi("schemathesis", "schemathesis==4.32.5") / "st", "run", "--no-shrink"]
    command += [f"--{name}={value}" for name, value in flags.items()]
    command += ["-H", f"X-Memvouch-Key: {key}", "-H", "X-Memvouch-Partition: default"]

    done = await sandbox.run(*command, f"{proxy.url}/memvouch/v1/openapi.json", check=False, NO_COLOR=1)

    print(done.stdout, done.stderr)
    assert done.status == 0
    errors = [each for each in caplog.records if each.levelno >= logging.ERROR]
    # aiohttp logs the NUL in a header that Schemathesis tries first.
    assert [each for each in errors if not (each.exc_info and isinstance(each.exc_info[1], BadHttpMessage))] == []
    assert (await proxy.api("/status", key=key)).status == 200
    assert sandbox.refused == []
