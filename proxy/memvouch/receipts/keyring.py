"""The signing keys of a store: which ones are vouched for, and how one takes over from another."""

import time
from contextlib import suppress
from typing import Any

import msgspec

from memvouch.evidence.sources import iso_time
from memvouch.receipts import key_files, signing, trust
from memvouch.receipts.key_files import KeyFileError
from memvouch.receipts.receipt import new_id
from memvouch.receipts.signing import Signer
from memvouch.receipts.trust import ENDORSEMENT, ROTATION, Keys, Trust
from memvouch.store import Store
from memvouch.store.ledger import Entry


def unscoped_entry(signer: Signer, kind: str, **fields: Any) -> Entry:
    id_ = new_id(now := time.time())
    return Entry(id_, kind, signer.sign(kind, {"id": id_, "time": iso_time(now), **fields}))


async def key_entries(store: Store) -> list[dict[str, Any]]:
    return await readable(store, ROTATION, ENDORSEMENT)


async def readable(store: Store, *kinds: str) -> list[dict[str, Any]]:
    """The entries of these kinds that can be read. A check of the ledger names the others."""
    found = []
    for entry in await store.ledger.unscoped(kinds):
        with suppress(ValueError, RecursionError):
            found.append(msgspec.json.decode(entry.signed, type=dict[str, Any]))
    return found


async def trusted(store: Store, given: Keys) -> Trust:
    return trust.follow(given, await key_entries(store))


async def jwks(store: Store, signer: Signer) -> dict[str, Any]:
    known = {name: key for name, key in (await store.public_keys()).items() if isinstance(key, bytes)}
    return trust.published(known, await trusted(store, signer.own_key))


async def enrol(store: Store, signer: Signer, patience: float) -> None:
    """A key is in the store before it signs anything."""
    if signer.key_id not in await store.public_keys():
        await store.add_public_key(signer.key_id, signer.public_key, patience)


async def follow_file(store: Store, signer: Signer, patience: float) -> None:
    """Takes up the key that another process has rotated to."""
    if successor := signer.successor():
        await enrol(store, successor, patience)
        signer.become(successor)


async def rotate(store: Store, signer: Signer, patience: float) -> None:
    """The new key waits in a file of its own until the ledger names it. After a crash, the next rotation uses it."""
    if not signer.path:
        raise KeyFileError("this key is in no file")
    waiting = signer.path.with_suffix(".next.pem")
    new = Signer.at(waiting)
    if new.key_id not in (await trusted(store, signer.own_key)).current:
        entries = [_naming(signer, ROTATION, new.public_key), _naming(new, ENDORSEMENT, signer.public_key)]
        await store.ledger.add(entries, {each.key_id: each.public_key for each in (signer, new)}, patience)
    if signer.successor() or new.successor():
        raise KeyFileError("another rotation has just replaced the key; `memvouch signing-key` shows it")
    key_files.replace(signer.path, waiting)
    signer.become(new)


async def endorse(store: Store, signer: Signer, public_key: bytes, patience: float) -> None:
    await store.ledger.add([_naming(signer, ENDORSEMENT, public_key)], signer.own_key, patience)


def _naming(signer: Signer, kind: str, public_key: bytes) -> Entry:
    return unscoped_entry(signer, kind, key=signing.jwks({signing.key_id(public_key): public_key})["keys"][0])
