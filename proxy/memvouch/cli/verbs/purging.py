"""`memvouch purge`."""

import msgspec

from memvouch.cli.errors import CommandError
from memvouch.cli.verbs import access, arguments, printing
from memvouch.cli.verbs.access import Target
from memvouch.settings import Settings


async def purge(settings: Settings, partition: str | None, confirm: str | None, *, tenant: bool, as_json: bool) -> None:
    if tenant == (partition is not None):
        raise CommandError("give either --partition NAME or --tenant")
    async with access.opened(settings, Target(settings.tenant if partition is None else partition)) as own:
        memory, name = own.memory, own.partition
        if not tenant:
            await own.require_partition()
        what = f"every partition of the tenant {name!r}" if tenant else f"the partition {name!r}"
        if confirm is None and not as_json and arguments.can_ask():
            scopes = [each for each in await memory.store.scopes(settings.tenant) if tenant or each.partition == name]
            held = printing.counted(sum([await memory.store.count(each) for each in scopes]), "source")
            confirm = arguments.answer(f"This erases {what} for good: {held}. Type its name to go on:")
        if confirm is None or arguments.text(confirm) != name:
            raise CommandError(f"nothing was done; to erase {what}, give --confirm with that name")
        signed = (
            await memory.forgetting.purge_tenant(settings.tenant) if tenant else [await memory.forgetting.purge(name)]
        )
    receipts = [msgspec.json.decode(each) for each in signed]
    if as_json:
        printing.print_json({"receipts": receipts} if tenant else {"receipt": receipts[0]})
        return
    print(f"Erased {what}: {printing.counted(sum(each['counters']['sources'] for each in receipts), 'source')}.")
    for each in receipts:
        print(f"Receipt {each['id']}.")
