"""`memvouch explain`: one request's receipt and proof, with the sources that they name, in plain words."""

from memvouch.cli import receipts
from memvouch.cli.errors import CommandError
from memvouch.cli.explain import account, telling
from memvouch.cli.verbs import printing
from memvouch.settings import Settings


async def explain(settings: Settings, id_: str, *, everything: bool, as_json: bool) -> None:
    async with receipts.opened(settings) as store:
        if (receipt := await receipts.find(store, id_)).kind != "request":
            raise CommandError(f"{receipt.id} is no model request's receipt; `memvouch receipts show` prints it")
        found = await account.of(store, receipt)
    if as_json:
        printing.print_json(found)
    else:
        print("\n".join(telling.lines(found, everything=everything)))
