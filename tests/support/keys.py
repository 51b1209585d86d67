"""Keys and hosted credentials, made as the operator's commands make them."""

from memvouch.gateway.access.keys import USUAL_RIGHTS, Keys, Terms
from memvouch.gateway.access.vault import EVERY_TENANT, Vault
from memvouch.gateway.callers import Limits, Right
from memvouch.gateway.upstreams import Upstreams

HOSTED = "hosted-provider-key-for-tests"
MANY = USUAL_RIGHTS | {Right.PARTITION}


async def new_key(proxy, name="yard", *, tenant="local", scopes=USUAL_RIGHTS, partition=None, **limits):
    terms = Terms(name=name, scopes=frozenset(map(Right, scopes)), partition=partition, limits=Limits(**limits))
    return (await Keys(proxy.memory).create(tenant, terms))[1]


async def revoke(proxy, secret):
    keys = Keys(proxy.memory)
    await keys.revoke(await keys.find(secret))


def id_of(secret):
    return f"key_{secret.split('_')[1]}"


async def host(proxy, secret=HOSTED, tenant=EVERY_TENANT):
    for upstream in Upstreams(proxy.settings).by_name.values():
        await Vault(proxy.memory).set(tenant, upstream, secret)


def in_providers_place(secret):
    """Headers that leave a request with our key and no other."""
    return {"Authorization": f"Bearer {secret}", "x-api-key": secret}
