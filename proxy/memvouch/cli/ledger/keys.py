"""`memvouch signing-key`, and the signer that other commands use."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from memvouch.cli import assembly, receipts, stores
from memvouch.cli.errors import CommandError
from memvouch.cli.verbs import printing
from memvouch.memory.journal import SAVE_PATIENCE
from memvouch.receipts import key_files, keyring, signing
from memvouch.receipts.keeper import Keeper
from memvouch.receipts.signing import Signer
from memvouch.settings import Settings


def own_signer(settings: Settings) -> Signer:
    """Never makes a key: with the wrong data directory, that would be one that nothing vouches for."""
    if not (path := assembly.key_path(settings)).exists():
        raise CommandError(f"there is no signing key at {path}; `memvouch serve` makes one, and --data names another")
    return Signer(key_files.signing_key(path), path=path)


@asynccontextmanager
async def keeping(settings: Settings) -> AsyncIterator[Keeper]:
    async with receipts.opened(settings) as store:
        keeper = Keeper(store, own_signer(settings), stores.open_witness(settings))
        await keeper.start()
        yield keeper


async def show(settings: Settings) -> None:
    async with receipts.opened(settings) as store:
        signer = own_signer(settings)
        keys = (await keyring.jwks(store, signer))["keys"]
    printing.print_json({"keys": sorted(keys, key=lambda key: key["kid"] != signer.key_id)})


async def rotate(settings: Settings, *, as_json: bool) -> None:
    async with keeping(settings) as keeper:
        old = keeper.signer.key_id
        await keyring.rotate(keeper.store, keeper.signer, SAVE_PATIENCE)
        await keeper.checkpoint()
    if as_json:
        printing.print_json({"key_id": keeper.signer.key_id, "previous_key_id": old})
    else:
        print(f"Key {keeper.signer.key_id} has replaced {old}. Running servers take it up within a second or two.")


async def endorse(settings: Settings, key_id: str) -> None:
    async with keeping(settings) as keeper:
        store, signer = keeper.store, keeper.signer
        key = (await store.public_keys()).get(key_id := key_id.strip())
        if not isinstance(key, bytes) or signing.key_id(key) != key_id:
            raise CommandError(f"the store has no key {key_id!r}; `memvouch signing-key` lists them")
        if key_id not in (await keyring.trusted(store, signer.own_key)).every:
            await keyring.endorse(store, signer, key, SAVE_PATIENCE)
        await keeper.checkpoint()
    print(f"Key {signer.key_id} vouches for {key_id}.")
