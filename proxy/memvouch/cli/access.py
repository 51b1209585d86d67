"""The operator's commands for keys, tenants and hosted credentials."""

import getpass
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager

import msgspec
from msgspec.structs import replace

from memvouch.cli.errors import CommandError, no_upstream
from memvouch.cli.verbs import access, arguments, printing
from memvouch.evidence.sources import iso_time, parse_end
from memvouch.gateway.access import keys, limits, vault
from memvouch.gateway.access.keys import Key, Keys, Terms, TermsError
from memvouch.gateway.access.quotas import Quotas
from memvouch.gateway.access.vault import EVERY_TENANT, CredentialError, Vault
from memvouch.gateway.callers import Limits, Right
from memvouch.gateway.options import DEFAULT_PARTITION
from memvouch.gateway.upstreams import Upstreams
from memvouch.memory.service import Memory
from memvouch.settings import Settings
from memvouch.surfaces import admin
from memvouch.wire import rawjson
from memvouch.wire.rawjson import Json

# A limit that was not given is None.
Given = Mapping[str, int | None]
_LONGEST_INPUT = 65_536


@asynccontextmanager
async def _opened(settings: Settings, *, creates: bool = False) -> AsyncIterator[Memory]:
    try:
        async with access.opened(settings, access.Target(DEFAULT_PARTITION), creates=creates) as own:
            yield own.memory
    except (TermsError, CredentialError) as error:
        raise CommandError(str(error)) from None


def _with(given: Given, before: Limits) -> Limits:
    return replace(before, **{name: value for name, value in given.items() if value is not None})


def _in_words(values: Mapping[str, int] | None) -> str:
    return ", ".join(f"{value:,} {name.replace('_', ' ')}" for name, value in (values or {}).items() if value)


def _print_key(key: Json) -> None:
    print(f"{key['id']}  {key['state']}  {printing.line(key['name'])}")
    lines = {
        "tenant": key["tenant"],
        "partition": printing.line(key["partition"] or "any that a request names"),
        "scopes": " ".join(key["scopes"]),
        "expires": key["expires"],
        "limits": _in_words(key["limits"]),
        "used": _in_words(key["spent"]),
    }
    print("\n".join(f"  {name:<10} {text}" for name, text in lines.items() if text))


def terms_of(name: str, scopes: Sequence[str], partition: str | None, expires: str | None, given: Given) -> Terms:
    try:
        rights = frozenset(Right(word) for each in scopes for word in each.lower().replace(",", " ").split())
    except ValueError:
        raise CommandError(f"the scopes are: {', '.join(Right)}") from None
    end = arguments.moment("--expires", expires, parse_end)
    rights = rights if scopes else keys.USUAL_RIGHTS
    return Terms(name=name, scopes=rights, partition=partition, expires=end, limits=_with(given, Limits()))


async def create_key(settings: Settings, tenant: str | None, terms: Terms, *, as_json: bool) -> None:
    async with _opened(settings, creates=True) as memory:
        own = Keys(memory)
        is_first = not await own.tables.holds_keys()
        key, secret = await own.create(keys.tenant_name(settings.tenant if tenant is None else tenant), terms)
        if as_json:
            printing.print_json({**await admin.described(memory, key), "key": secret})
            return
    print(secret)
    where = f"the partition {key.terms.partition!r}" if key.terms.partition else "every partition"
    printing.remark(f"That is {key.id}, for {where} of the tenant {key.tenant!r}. It cannot be shown again.")
    if is_first:
        printing.remark("From now on, every request to this store's server needs a key.")


async def list_keys(settings: Settings, tenant: str | None, *, as_json: bool) -> None:
    async with _opened(settings) as memory:
        found = await Keys(memory).listed(tenant and keys.tenant_name(tenant))
        described = [await admin.described(memory, key) for key in found]
    if as_json:
        printing.print_json({"items": described})
        return
    for key in described:
        _print_key(key)
    if not described:
        printing.remark("There are no keys. `memvouch keys create NAME` makes one.")


async def _key(own: Keys, typed: str) -> Key:
    # Whoever finds a key lying about has the key, and not its id.
    if key := await own.named(typed := typed.strip().lower()) or await own.find(typed):
        return key
    raise CommandError("there is no such key; `memvouch keys list` gives their ids")


async def change_key(settings: Settings, typed: str, given: Given | None, *, as_json: bool) -> None:
    """Without limits, it is revoked."""
    async with _opened(settings) as memory:
        key = await _key(own := Keys(memory), typed)
        key = await (own.revoke(key) if given is None else own.limit(key, _with(given, key.terms.limits)))
        (printing.print_json if as_json else _print_key)(await admin.described(memory, key))


async def tenants(settings: Settings, name: str | None, given: Given, *, as_json: bool) -> None:
    """Lists them all, or sets the limits of one and shows that."""
    async with _opened(settings, creates=name is not None) as memory:
        own, items = Keys(memory), []
        if name is not None:
            await own.limit_tenant(name := keys.tenant_name(name), _with(given, await own.tenant_limits(name)))
        known = {*await own.tables.tenants(), *(scope.tenant for scope in await memory.store.scopes(None))}
        for each in [name] if name else sorted(known):
            stored = sum((await Quotas(memory.store).used(each)).values())
            spent, allowed = await admin.spent(memory, limits.tenant_subject(each)), await own.tenant_limits(each)
            items.append({"name": each, "limits": msgspec.to_builtins(allowed), "spent": spent, "bytes": stored})
    if as_json:
        printing.print_json({"items": items})
        return
    for item in items:
        used = ", ".join(filter(None, (f"{item['bytes'] / 1e6:,.1f} MB", _in_words(item["spent"]))))
        print(f"{item['name']}\n  limits  {_in_words(item['limits']) or 'none'}\n  used    {used}")


def _owner(tenant: str | None) -> str:
    return EVERY_TENANT if tenant is None else keys.tenant_name(tenant)


def _whose(owner: str) -> str:
    return "every tenant" if owner == EVERY_TENANT else f"the tenant {owner!r}"


def _typed_secret() -> str:
    """Never an argument, which other users and the shell's history would see."""
    if sys.stdin.isatty():
        return getpass.getpass("The provider's key (not shown): ")
    return rawjson.as_utf8(sys.stdin.buffer.read(_LONGEST_INPUT)).decode(errors="replace")


async def set_credential(settings: Settings, name: str, tenant: str | None, header: str) -> None:
    known = Upstreams(settings).by_name
    if not (upstream := known.get(name) or known.get(name.lower())):
        raise no_upstream(name, known)
    secret, path = _typed_secret(), vault.master_key_path(settings)
    had_master_key = not vault.is_missing(path)
    async with _opened(settings, creates=True) as memory:
        await Vault(memory).set(owner := _owner(tenant), upstream, secret, header)
    print(f"The credential for {upstream.name} at {upstream.base.origin()} is set, for {_whose(owner)}.")
    if not had_master_key:
        printing.remark(f"Made the master key {path}. Every replica needs it; back it up apart from the store.")


async def list_credentials(settings: Settings, *, as_json: bool) -> None:
    async with _opened(settings) as memory:
        rows = await Vault(memory).listed(None)
    if as_json:
        items = [{"upstream": row.upstream, "tenant": row.tenant, "changed": iso_time(row.changed)} for row in rows]
        printing.print_json({"items": items})
        return
    for row in rows:
        print(f"{row.upstream}  for {_whose(row.tenant)}  set {iso_time(row.changed, 'seconds')}")
    if not rows:
        printing.remark("There are no hosted credentials. `memvouch credentials set UPSTREAM` stores one.")


async def remove_credential(settings: Settings, name: str, tenant: str | None) -> None:
    async with _opened(settings) as memory:
        own, owner = Vault(memory), _owner(tenant)
        if not (await own.remove(owner, name) or await own.remove(owner, name.lower())):
            raise CommandError(f"there is no credential for {name!r} and {_whose(owner)}")
    print("Removed. Revoke it at the provider too: backups of the store still hold it, encrypted.")


async def rotate(settings: Settings) -> None:
    async with _opened(settings) as memory:
        count, renewed = await Vault(memory).rotate()
    path, done = vault.master_key_path(settings), printing.counted(count, "credential")
    if renewed:
        print(f"{path} holds a new master key, and {done} encrypted under it. The old key is gone.")
    else:
        print(f"Encrypted {done} under the first key in {path}. Its other lines can now be deleted.")
