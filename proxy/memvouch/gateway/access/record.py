"""Enters a gateway's changes in the ledger: to keys, to credentials, and to the settings that it starts with."""

import msgspec
from msgspec.structs import replace

from memvouch.memory import identity
from memvouch.memory.entries import CHANGE, TENANT_WIDE
from memvouch.memory.journal import SAVE_PATIENCE
from memvouch.memory.service import Memory
from memvouch.wire import rawjson

# Replicas may differ in these, and `database` may hold a password.
_OF_ONE_REPLICA = frozenset({"host", "port", "data", "database", "workers", "tokenizer_dir", "master_key_file"})
_PAGE = 200


async def enter(memory: Memory, tenant: str, change: str, **fields: object) -> None:
    """In the ledger of the tenant concerned, and in the name of `memory`'s actor."""
    await memory.acting_as(replace(memory.actor, tenant=tenant)).entries.change(change, **fields)


async def enter_settings(memory: Memory) -> None:
    """If they differ from the last start's. As keyed hashes, since settings name partitions. Raises StoreError."""
    scope, values = await memory.journal.scope(TENANT_WIDE, SAVE_PATIENCE), msgspec.to_builtins(memory.settings)
    hashes = {
        name: identity.keyed(scope, b"setting", rawjson.encode_sorted(value)).hex()[:16]
        for name, value in values.items()
        if name not in _OF_ONE_REPLICA
    }
    last = await _last_entered(memory)
    if changed := sorted(name for name in hashes if hashes[name] != last.get(name)):
        await memory.entries.change("settings_loaded", changed=changed, settings=hashes)


async def _last_entered(memory: Memory) -> dict[str, str]:
    before = ""
    while page := await memory.receipts(TENANT_WIDE, before, _PAGE, CHANGE):
        for entry in (msgspec.json.decode(each.signed) for each in page):
            if entry["change"] == "settings_loaded":
                return dict(entry["settings"])
        before = page[-1].id
    return {}
