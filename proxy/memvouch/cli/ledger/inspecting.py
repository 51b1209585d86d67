"""`memvouch receipts verify`: checks the ledger in the store."""

from collections.abc import Sequence

from memvouch.cli import assembly, receipts, stores
from memvouch.cli.ledger import files, keys
from memvouch.cli.ledger.telling import tell
from memvouch.receipts import key_files
from memvouch.receipts.findings import Finding
from memvouch.receipts.inspection import Inspection
from memvouch.settings import Settings


async def verify(settings: Settings, ids: Sequence[str], partition: str | None, *, as_json: bool) -> None:
    async with receipts.opened(settings) as store:
        signer, path = keys.own_signer(settings), assembly.secret_path(settings)
        secret = key_files.hmac_secret(path) if path.exists() else b""
        inspection = Inspection(store, signer.own_key, secret)
        await inspection.follow_keys()
        scope = await receipts.scope_named(store, partition, settings.tenant)
        if ids:
            for id_ in ids:
                await inspection.receipt(await receipts.find(store, id_, scope))
        elif scope:
            async for stored in receipts.requests(store, scope):
                await inspection.receipt(stored)
        else:
            with files.progress("Verifying") as on_progress:
                await inspection.everything(stores.open_witness(settings), on_progress)
    if any(each.code == "untrusted_key" for each in inspection.report.problems):
        said = "if a key was this store's and has been lost, `memvouch signing-key endorse KEY_ID` vouches for it"
        inspection.report.notes.append(Finding("untrusted_key", said))
    tell(inspection.report, as_json=as_json)
