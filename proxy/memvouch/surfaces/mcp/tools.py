"""What the tools and the prompt do: a thin layer over the Memory service."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

import msgspec
from msgspec.structs import replace

from memvouch.evidence import fence, quoting
from memvouch.evidence.echoes import ABOUT
from memvouch.evidence.gate import Verdict
from memvouch.evidence.sources import Authority, iso_time, parse_end
from memvouch.gateway.callers import Right
from memvouch.gateway.errors import RefusalError, store_unavailable
from memvouch.memory import matching
from memvouch.memory.eraser import UnfinishedError
from memvouch.memory.forgetting import Forget, NoSuchSourceError, TooManyMatchesError
from memvouch.memory.read_tokens import ExpiredTokenError
from memvouch.memory.service import KeyReusedError, Note, NothingToSaveError, SourceErasedError
from memvouch.settings import Depth
from memvouch.store import StoreError
from memvouch.surfaces import partitions, shapes
from memvouch.surfaces.calls import moment
from memvouch.surfaces.mcp import catalogue, forms, reading
from memvouch.surfaces.mcp.asker import Asker

_SHOWN_MATCHES, _MATCH_CHARACTERS, _PARTITIONS_A_PAGE = 50, 300, 200
_CONTEXT = "What memory holds of the user, for the conversation that follows."
_NO_CONTEXT = "Memory holds nothing on this yet."


class Tools:
    """Each method raises RefusalError, and nothing else that is the caller's or the store's fault."""

    def __init__(self, asker: Asker) -> None:
        self._asker = asker

    async def call(self, name: str, asked: forms.Nothing) -> forms.Result:
        with _refusing():
            return await _TOOLS[name](self._admitted(catalogue.OFFERS[name].right, asked), asked)

    async def context(self, asked: forms.Context) -> str:
        with _refusing():
            return await _context(self._admitted(Right.READ, asked), asked.query)

    def _admitted(self, right: Right | None, asked: forms.Nothing) -> Asker:
        if right:
            self._asker.caller.require(right)
        return self._asker.naming(asked.partition if isinstance(asked, forms.InPartition) else "")


@contextmanager
def _refusing() -> Iterator[None]:
    """With the memory API's codes."""
    try:
        yield
    except NothingToSaveError as error:
        raise RefusalError(400, "invalid_request", str(error)) from None
    except KeyReusedError as error:
        raise RefusalError(409, "idempotency_key_reused", str(error)) from None
    except SourceErasedError as error:
        raise RefusalError(409, "source_erased", str(error)) from None
    except NoSuchSourceError as error:
        raise RefusalError(404, "not_found", str(error)) from None
    except TooManyMatchesError as error:
        raise RefusalError(400, "too_many_matches", str(error)) from None
    except ExpiredTokenError:
        raise RefusalError(410, "token_expired", "this read token has expired; give the source's `id`") from None
    except UnfinishedError as error:
        raise RefusalError(503, "erasure_unfinished", str(error)) from None
    except StoreError as error:
        raise store_unavailable(error) from None


async def _remember(asker: Asker, asked: forms.Remember) -> forms.Saved:
    observed_at = moment("observed_at", asked.observed_at or None)
    note = Note(
        text=asked.text,
        topic=asked.topic or None,
        observed_at=asker.options.observed_at if observed_at is None else observed_at,
        forget_after=moment("forget_after", asked.forget_after or None),
        idempotency_key=asked.idempotency_key or None,
        private_to=asker.private_to,
        authority=Authority(asked.said_by),
    )
    source = await asker.memory.remember(asker.partition, note)
    return forms.Saved(source.id, source.status, asker.partition)


async def _recall(asker: Asker, asked: forms.Recall) -> forms.Recalled:
    as_of = moment("as_of", asked.as_of or None, parse_end)
    inquiry, depth = asker.inquiry(asked.query, asked.budget_tokens or None, as_of), asked.depth or asker.options.depth
    verdict, _ = await asker.memory.recall_at(Depth(depth), asker.partition, inquiry)
    evidence = await _vouched(asker, "recall", verdict)
    return forms.Recalled(ABOUT, "ADMITTED" if evidence else "UNKNOWN", verdict.reason, evidence)


async def _profile(asker: Asker, _: forms.InPartition) -> forms.Profile:
    profile = await asker.memory.profile(asker.partition, asker.inquiry(""))
    evidence, lasting = await _vouched(asker, "profile", profile.verdict), len(profile.static.admitted)
    return forms.Profile(ABOUT, evidence[:lasting], evidence[lasting:])


async def _vouched(asker: Asker, kind: str, verdict: Verdict) -> list[forms.Evidence]:
    tokens = await asker.memory.vouch(asker.partition, kind, verdict)
    shaped = [shapes.evidence(each, token) for each, token in zip(verdict.admitted, tokens, strict=True)]
    return msgspec.convert(msgspec.to_builtins(shaped), list[forms.Evidence])


async def _context(asker: Asker, query: str) -> str:
    """It joins the conversation as a user's message, so all of it is in a fence, which the proxy does not store."""
    memory, inquiry, recalled = asker.memory, asker.inquiry(query), Verdict("no_search_terms")
    profile = (await memory.profile(asker.partition, inquiry)).verdict
    await memory.vouch(asker.partition, "profile", profile)
    if query.strip():
        inquiry = replace(inquiry, in_view=[each.text for each in profile.evidence])
        recalled, _ = await memory.recall_at(asker.options.depth, asker.partition, inquiry)
        await memory.vouch(asker.partition, "recall", recalled)
    quotes = quoting.arrange(recalled.admitted, profile.admitted)
    preface = _CONTEXT if quotes else _NO_CONTEXT
    return fence.write(preface, [quote.extract for quote in quotes], [quote.remark for quote in quotes])


async def _forget(asker: Asker, asked: forms.Forget) -> forms.Forgotten:
    if bool(asked.ids) == bool(asked.text.strip()):
        raise RefusalError(400, "invalid_request", "give either `ids` or `text`")
    how = Forget(
        ids=asked.ids, text=asked.text.strip(), preview=asked.preview, soft=asked.soft, private_to=asker.private_to
    )
    result = await asker.memory.forgetting.forget(asker.partition, how)
    if how.text and not result.receipt:
        # Whether a text matches would give it away, word by word.
        asker.caller.require(Right.READ)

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
    memory = asker.memory
    sources, pending = await memory.counts(asker.partition)
    return forms.Status(asker.partition, sources, pending, memory.journal.degraded, memory.embeddings.state)


async def _list_partitions(asker: Asker, asked: forms.ListPartitions) -> forms.Partitions:
    reachable, part = await partitions.reachable(asker.caller, asker.memory), asked.containing.casefold()
    names = [name for name in reachable if name > asked.after and part in name.casefold()]
    page = names[:_PARTITIONS_A_PAGE]
    return forms.Partitions(asker.partition, page, page[-1] if len(names) > len(page) else "")


async def _whoami(asker: Asker, _: forms.Nothing) -> forms.Identity:
    identity = partitions.identity(asker.caller, asker.partition) | {"also_read": asker.options.also_read}
    return msgspec.convert(msgspec.to_builtins(identity), forms.Identity)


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
