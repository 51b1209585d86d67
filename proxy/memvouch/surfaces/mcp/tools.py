"""What the tools and the prompt do: a thin layer over the Memory service."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from memvouch.evidence import fence, quoting
from memvouch.evidence.echoes import ABOUT
from memvouch.evidence.gate import Verdict
from memvouch.evidence.sources import Authority, iso_time, parse_end
from memvouch.gateway.callers import Right
from memvouch.gateway.errors import invalid
from memvouch.memory import matching
from memvouch.memory.forgetting import Forget
from memvouch.memory.service import Note
from memvouch.settings import Depth
from memvouch.surfaces import forgetting, partitions, shapes
from memvouch.surfaces.asker import Asker
from memvouch.surfaces.calls import moment
from memvouch.surfaces.mcp import catalogue, forms, reading
from memvouch.surfaces.refusals import refusing
from memvouch.wire.rawjson import Json

Form = TypeVar("Form")

_SHOWN_MATCHES, _MATCH_CHARACTERS, _PARTITIONS_A_PAGE = 50, 300, 200
_CONTEXT = "What memory holds of the user, for the conversation that follows."
_NO_CONTEXT = "Memory holds nothing on this yet."


class Tools:
    """Each method raises RefusalError, and nothing else that is the caller's or the store's fault."""

    def __init__(self, asker: Asker) -> None:
        self._asker = asker

    async def call(self, name: str, asked: forms.Nothing) -> forms.Result:
        with refusing():
            return await _TOOLS[name](self._admitted(catalogue.OFFERS[name].right, asked), asked)

    async def context(self, asked: forms.Context) -> str:
        with refusing():
            return await _context(self._admitted(Right.READ, asked), asked.query)

    def _admitted(self, right: Right | None, asked: forms.Nothing) -> Asker:
        if right:
            self._asker.caller.require(right)
        return self._asker.naming(asked.partition if isinstance(asked, forms.InPartition) else "")


async def _remember(asker: Asker, asked: forms.Remember) -> forms.Saved:
    note = Note(
        text=asked.text,
        topic=asked.topic or None,
        observed_at=moment("observed_at", asked.observed_at or None),
        forget_after=moment("forget_after", asked.forget_after or None),
        idempotency_key=asked.idempotency_key or None,
        authority=Authority(asked.said_by),
    )
    source = await asker.remember(note)
    return forms.Saved(source.id, source.status, asker.partition)


async def _recall(asker: Asker, asked: forms.Recall) -> forms.Recalled:
    as_of = moment("as_of", asked.as_of or None, parse_end)
    inquiry = asker.inquiry(asked.query, asked.budget_tokens or None, as_of)
    recalled = shapes.recalled(*await asker.recall(inquiry, Depth(asked.depth) if asked.depth else None))
    return _as(forms.Recalled, recalled | {"about": ABOUT})


async def _profile(asker: Asker, _: forms.InPartition) -> forms.Profile:
    return _as(forms.Profile, await asker.profile() | {"about": ABOUT})


def _as(form: type[Form], shaped: Json) -> Form:
    """What the memory API would give, without the fields that a model has no use for."""
    return msgspec.convert(msgspec.to_builtins(shaped), form)


async def _context(asker: Asker, query: str) -> str:
    """It joins the conversation as a user's message, so all of it is in a fence, which the proxy does not store."""
    memory, inquiry, recalled = asker.memory, asker.inquiry(query), Verdict("no_search_terms")
    profile = (await memory.profile(asker.partition, inquiry)).verdict
    await memory.vouch(asker.partition, "profile", profile)
    if query.strip():
        recalled, *_ = await asker.recall(replace(inquiry, in_view=[each.text for each in profile.evidence]))
    quotes = quoting.arrange(recalled.admitted, profile.admitted)
    preface = _CONTEXT if quotes else _NO_CONTEXT
    return fence.write(preface, [quote.extract for quote in quotes], [quote.remark for quote in quotes])


async def _forget(asker: Asker, asked: forms.Forget) -> forms.Forgotten:
    if bool(asked.ids) == bool(asked.text.strip()):
        raise invalid("give either `ids` or `text`")
    how = Forget(
        ids=asked.ids, text=asked.text.strip(), preview=asked.preview, soft=asked.soft, private_to=asker.private_to
    )
    result = await forgetting.forget_as(asker.caller, asker.memory.forgetting, asker.partition, how)

    def shown(match: matching.Match) -> forms.Match:
        # What has just been forgotten must not be put back into the conversation.
        is_quoted = not result.receipt and asker.may_see(match.source) and asker.caller.may(Right.READ)
        text = match.source.text[:_MATCH_CHARACTERS] if is_quoted else ""
        return forms.Match(match.source.id, match.by, iso_time(match.source.observed_at), text)

    count, matches = len(result.matches), [shown(each) for each in result.matches[:_SHOWN_MATCHES]]
    if not result.receipt:
        return forms.Forgotten(ABOUT, "preview" if matches else "no_match", preview=True, count=count, matches=matches)
    receipt = msgspec.json.decode(result.receipt)["id"]
    return forms.Forgotten(
        ABOUT, "hidden" if asked.soft else "erased", preview=False, count=count, matches=matches, receipt=receipt
    )


async def _status(asker: Asker, _: forms.InPartition) -> forms.Status:
    return _as(forms.Status, await asker.status() | {"partition": asker.partition})


async def _list_partitions(asker: Asker, asked: forms.ListPartitions) -> forms.Partitions:
    reachable = await partitions.reachable(asker.caller, asker.memory, asked.containing)
    names = [name for name in reachable if name > asked.after]
    page = names[:_PARTITIONS_A_PAGE]
    return forms.Partitions(asker.partition, page, page[-1] if len(names) > len(page) else "")


async def _whoami(asker: Asker, _: forms.Nothing) -> forms.Identity:
    identity = partitions.identity(asker.caller, asker.partition) | {"also_read": asker.options.also_read}
    return _as(forms.Identity, identity)


_TOOLS: dict[str, Callable[[Asker, Any], Awaitable[forms.Result]]] = {
    "remember": _remember,
    "recall": _recall,
    "read": reading.read,
    "status": _status,
    "forget": _forget,
    "profile": _profile,
    "list_partitions": _list_partitions,
    "whoami": _whoami,
}
