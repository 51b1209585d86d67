"""The memory API's routes for a tenant's administrators: keys, hosted credentials, and the record of changes."""

import time

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from memvouch.evidence.sources import iso_time, parse_end
from memvouch.gateway.access import limits
from memvouch.gateway.access.keys import USUAL_RIGHTS, Key, Keys, Name, Terms, TermsError, checked
from memvouch.gateway.access.vault import EVERY_TENANT, CredentialError, Vault
from memvouch.gateway.callers import Caller, Limits, Right
from memvouch.gateway.errors import RefusalError, invalid, not_found
from memvouch.gateway.upstreams import Upstreams
from memvouch.memory.entries import CHANGE, TENANT_WIDE
from memvouch.memory.service import Memory
from memvouch.receipts.key_files import KeyFileError
from memvouch.store.sql import allowances
from memvouch.surfaces import shapes
from memvouch.surfaces.calls import Call, Needing, Routes, moment, signed_page
from memvouch.wire.rawjson import Json


class NewKey(Struct, forbid_unknown_fields=True):
    name: Name
    scopes: frozenset[Right] = USUAL_RIGHTS
    partition: Name | None = None
    expires: str | None = None
    limits: Limits = Limits()


class NewCredential(Struct, forbid_unknown_fields=True):
    secret: str
    header: str = ""


async def spent(memory: Memory, subject: str) -> Json:
    found = await memory.store.sql.read(lambda db: allowances.spending(db, subject, time.time()))
    return {"tokens_today": found.day, "tokens_this_month": found.month, "tokens_reserved": found.reserved}


async def described(memory: Memory, key: Key) -> Json:
    terms = key.terms
    return {
        "id": key.id,
        "tenant": key.tenant,
        "name": terms.name,
        "state": key.state(time.time()),
        "scopes": sorted(terms.scopes),
        "partition": terms.partition,
        "limits": msgspec.to_builtins(terms.limits),
        "created": iso_time(key.created),
        "expires": shapes.time_if_any(terms.expires),
        "revoked": shapes.time_if_any(key.revoked),
        "spent": await spent(memory, key.id) if terms.limits.has_budget else None,
    }


def _is_within(terms: Terms, caller: Caller) -> bool:
    return caller.reaches(terms.partition) if terms.partition else caller.may(Right.PARTITION)


def routes(memory: Memory, upstreams: Upstreams) -> Routes:
    keys, vault, tenant = Keys(memory), Vault(memory), memory.actor.tenant

    async def list_keys(call: Call) -> Json:
        own = [key for key in await keys.listed(tenant) if _is_within(key.terms, call.caller)]
        return {"items": [await described(memory, key) for key in own], "next": None}

    async def create_key(call: Call) -> Json:
        if not call.caller.id:
            # Or any program on this machine could lock the others out.
            raise RefusalError(403, "key_required", "the first key is made with `memvouch keys create`")
        body = await call.body(NewKey)
        asked = Terms(name=body.name, scopes=body.scopes, partition=body.partition, limits=body.limits)
        try:
            terms = checked(replace(asked, expires=moment("expires", body.expires, parse_end)))
        except TermsError as error:
            raise invalid(str(error)) from None
        if not (terms.scopes <= call.caller.rights and _is_within(terms, call.caller)):
            raise RefusalError(403, "insufficient_scope", "a key cannot make one with more scopes or partitions")
        if call.caller.limits != Limits():
            raise RefusalError(403, "insufficient_scope", "a key with limits cannot make others, to spend beyond them")
        if (maker := await keys.named(call.caller.id)) and (end := maker.terms.expires) is not None:
            terms = replace(terms, expires=min(end, terms.expires or end))
        key, secret = await keys.create(tenant, terms)
        return {**await described(memory, key), "key": secret}

    async def revoke_key(call: Call) -> Json:
        if (key := await keys.named(call.id)) and key.tenant == tenant and _is_within(key.terms, call.caller):
            return await described(memory, await keys.revoke(key))
        raise not_found("this tenant has no such key")

    async def list_credentials(_: Call) -> Json:
        rows = sorted(await vault.listed(tenant), key=lambda row: row.tenant != EVERY_TENANT)
        in_use, items = {row.upstream: row for row in rows}, []
        for name in upstreams.by_name:
            row = in_use.get(name)
            owner = row and ("operator" if row.tenant == EVERY_TENANT else "tenant")
            items.append({"upstream": name, "set_by": owner, "changed": row and iso_time(row.changed)})
        return {"items": items, "next": None}

    async def set_credential(call: Call) -> Json:
        call.caller.require(Right.PARTITION)
        if not (upstream := upstreams.by_name.get(call.id)):
            raise RefusalError(404, "unknown_upstream", f"no such upstream; there are: {', '.join(upstreams.by_name)}")
        body = await call.body(NewCredential)
        try:
            await vault.set(tenant, upstream, body.secret, body.header)
        except CredentialError as error:
            raise invalid(str(error)) from None
        except KeyFileError:
            raise RefusalError(503, "credential_unusable", "the master key cannot be used on this replica") from None
        return await list_credentials(call)

    async def remove_credential(call: Call) -> Json:
        call.caller.require(Right.PARTITION)
        if not await vault.remove(tenant, call.id):
            raise not_found("this tenant has no credential of its own for that upstream")
        return await list_credentials(call)

    async def usage(call: Call) -> Json:
        own = call.caller.tenant_limits
        used = await spent(memory, limits.tenant_subject(tenant)) if own.has_budget else None
        return {"tenant": tenant, "limits": own, "spent": used}

    async def changes(call: Call) -> Json:
        call.caller.require(Right.PARTITION)
        before, limit = call.paging()
        return signed_page(await memory.receipts(TENANT_WIDE, before, limit + 1, CHANGE), limit)

    return [
        (method, f"/admin{path}", Needing(Right.ADMIN, handler))
        for method, path, handler in (
            ("GET", "/keys", list_keys),
            ("POST", "/keys", create_key),
            ("DELETE", r"/keys/([\w-]+)", revoke_key),
            ("GET", "/credentials", list_credentials),
            ("PUT", r"/credentials/([\w.-]+)", set_credential),
            ("DELETE", r"/credentials/([\w.-]+)", remove_credential),
            ("GET", "/tenant", usage),
            ("GET", "/changes", changes),
        )
    ]
