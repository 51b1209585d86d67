"""Turns the items of a conversation into sources. It only reads the store; the caller commits what is new."""

import asyncio
import logging
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from msgspec import Struct
from msgspec.structs import replace

from memvouch.context.history import Entry, History
from memvouch.context.view import View
from memvouch.evidence import authority, echoes, secrets
from memvouch.evidence.sources import Kind, Lane, Scope, Source, Status
from memvouch.memory import identity, placing
from memvouch.memory.offload import offload
from memvouch.memory.tokens import Counter
from memvouch.memory.transcripts import Trail, Transcript, Transcripts, weight_of
from memvouch.memory.withholding import Withholding
from memvouch.store import Store, StoreError
from memvouch.wire.conversation import Conversation, Request
from memvouch.wire.items import Item, Role

# What providers add around each message.
_MESSAGE_TOKENS = 4
log = logging.getLogger(__name__)


class Origin(Struct, frozen=True, kw_only=True):
    """The circumstances that a request's new sources inherit."""

    observed_at: float
    capture: bool = True
    withholding: Withholding = Withholding()
    private_to: str = ""
    delegated: bool = False
    # No other conversation may recall it.
    alone: bool = False


class Captured(Struct, kw_only=True):
    scope: Scope
    origin: Origin
    history: History
    transcript: Transcript
    # Sources that the store does not have yet.
    new: list[Source]
    # The last view that this process sent for the conversation.
    cached_view: View | None
    # Set if the store could not be read. The sources then cannot cover anything.
    failure: StoreError | None = None
    identifying: asyncio.Task[None] | None = None

    async def identified(self) -> None:
        """Until this returns, a hurried step's sources have no ids, and neither `new` nor `failure` is known.

        Most steps need no edit, so the store is asked while the provider works.
        """
        if self.identifying:
            await (self.identifying if self.identifying.done() else asyncio.shield(self.identifying))

    def reply_sources(self, reply: Sequence[Item]) -> list[Source]:
        conversation = self.history.conversation
        reader = Reader(self.scope, self.origin, self.transcript.trails[-1], one_off=conversation.is_one_off)
        sources = [source for item in reply for source in reader.sources(item, after_reply=False)]
        parent = self.transcript.trails[-1].parent
        ids = identity.following(self.scope, parent, [source.link for source in sources])
        for source, id_ in zip(sources, ids, strict=True):
            source.id, source.parent, parent = id_, parent, id_
        return sources


class Capturer:
    def __init__(self, store: Store, transcripts: Transcripts | None = None) -> None:
        self._store, self.transcripts = store, transcripts or Transcripts()

    async def read(
        self, scope: Scope, request: Request, origin: Origin, counter: Counter, *, hurried: bool = False
    ) -> Captured:
        """If `hurried`, an agent's step is given back before the store is asked about it: see `Captured.identified`."""
        held = request.protocol.server_history(request.fields).encode()
        seed = identity.keyed(scope, request.protocol.name.encode(), origin.private_to.encode(), held)
        key, earlier, conversation, reused = await self._recognise(scope, seed, request, counter)

        entries, trails = (list(earlier.entries[:reused]), list(earlier.trails[:reused])) if earlier else ([], [])
        start = trails[-1] if trails else Trail("", held)
        reader = Reader(scope, origin, start, one_off=conversation.is_one_off)
        unread = sum([len(item.raw) for item in conversation.items[reused:]])
        drafts = await offload(unread, lambda: list(reader.drafts(conversation, reused, counter)))
        await offload(placing.PER_SOURCE * len(drafts), lambda: _extend(scope, seed, entries, drafts))

        frame = conversation.frame()
        if earlier and earlier.counted_with == counter.name and earlier.frame == frame:
            frame_tokens = earlier.frame_tokens
        else:
            frame_tokens = await offload(sum(map(len, frame)), lambda: _frame_tokens(conversation, counter))
        items, size = conversation.everything[len(request.lead) :], len(request.body)
        slides = bool(reused and earlier and earlier.slides)
        last = len(earlier.entries) - 1 if earlier else len(entries)
        continued = earlier and last < len(entries) and earlier.entries[last].chain == entries[last].chain
        captured = Captured(
            scope=scope,
            origin=origin,
            history=History(conversation, entries, frame_tokens, slides),
            transcript=Transcript(
                key, size, counter.name, items, entries, trails, frame, frame_tokens, slides, View(), scope.erasures
            ),
            new=[],
            cached_view=earlier.view if earlier and continued else None,
        )
        appended = reused == last + 1 and len(drafts) <= placing.FEW
        if hurried and appended and not any(entry.prompts for entry in entries[conversation.newest :]):
            captured.identifying = asyncio.create_task(self._identify_behind(captured, start, drafts, trails))
        else:
            await self._identify(captured, start, drafts, trails, appended=appended)
        return captured

    async def _recognise(
        self, scope: Scope, seed: bytes, request: Request, counter: Counter
    ) -> tuple[bytes, Transcript | None, Conversation, int]:
        """The conversation's key, its cached transcript, its items, and how many entries of the transcript hold."""

        def look_up() -> tuple[bytes, Transcript | None, int]:
            key = identity.keyed(scope, seed, request.opening_sketch)
            return key, *self.transcripts.closest(key, request, scope.erasures)

        # Instructions are read anew each time, and the rest only compared.
        first = sum(map(len, request.fields.history[:3])) if request.fields.history else len(request.body)
        key, earlier, shared = await offload(first // 10 + len(request.body) // 200, look_up)
        known = earlier.items[:shared] if earlier else ()
        unread = sum(map(len, request.raws[len(request.lead) + shared :]))
        conversation = await offload(unread + shared, lambda: Conversation(request, known))
        instruction = Role.INSTRUCTION
        reused = min(sum([item.role is not instruction for item in known]), conversation.newest)
        # An opening alone says too little about which conversation this is.
        holds = earlier and earlier.counted_with == counter.name and reused >= 2
        return key, earlier, conversation, reused if holds else 0

    async def _identify_behind(
        self, captured: Captured, start: Trail, drafts: Sequence["_Draft"], trails: list[Trail]
    ) -> None:
        await asyncio.sleep(0)  # The request leaves first.
        try:
            await self._identify(captured, start, drafts, trails, appended=True)
        except Exception:
            # Whoever waits for this may have a receipt to write.
            log.exception("editor_failed")
            captured.failure = StoreError("a step's sources could not be identified")

    async def _identify(
        self, captured: Captured, start: Trail, drafts: Sequence["_Draft"], trails: list[Trail], *, appended: bool
    ) -> None:
        """Gives the drafts' sources their ids, finds which are new, and adds their trails."""
        scope, origin, history, reused = captured.scope, captured.origin, captured.history, len(trails)
        sources = [source for draft in drafts for source in draft.sources]
        newest = sum([len(draft.sources) for draft in drafts[: history.conversation.newest - reused]])
        before_reply = () if reused else takewhile(lambda draft: draft.item.role is not Role.MODEL, drafts)
        opening = sum([len(draft.sources) for draft in before_reply])
        placed = await placing.place(
            self._store, scope, start.parent, sources, newest, origin.observed_at, appended, opening
        )
        captured.new, captured.failure = placed.new, placed.failure
        if placed.realigned and not reused:
            captured.history, captured.transcript.slides = replace(history, slides=True), True
        trails += await offload(placing.PER_SOURCE * len(drafts), lambda: list(_trails(start, drafts)))


class _Draft(Struct, gc=False):
    item: Item
    sources: tuple[Source, ...]
    sizes: tuple[int, ...]
    reasoning_tokens: int
    fingerprint: bytes
    secrets: frozenset[str]


class Reader:
    """Makes sources that lack only their ids."""

    def __init__(self, scope: Scope, origin: Origin, trail: Trail, *, one_off: bool) -> None:
        self._scope, self._origin, self._one_off = scope, origin, one_off or origin.alone
        self._fingerprint, self.secrets = trail.fingerprint, trail.secrets

    def drafts(self, conversation: Conversation, start: int, counter: Counter) -> Iterator[_Draft]:
        items = conversation.items
        counts = iter(counter.count_each([part.text for item in items[start:] for part in item.parts]))
        for at in range(start, len(items)):
            item = items[at]
            after_reply = items[at - 1].role is Role.MODEL if at else bool(conversation.server_history)
            sources = tuple(self.sources(item, after_reply=after_reply))
            sizes = tuple(islice(counts, len(item.parts)))
            yield _Draft(item, sources, sizes, counter.count(item.reasoning), self._fingerprint, self.secrets)

    def sources(self, item: Item, *, after_reply: bool) -> Iterator[Source]:
        origin, rules = self._origin, self._origin.withholding
        attributed = authority.attribute(item, after_reply=after_reply, delegated=origin.delegated)
        for part, (speaker, kind) in zip(item.parts, attributed, strict=True):
            text, found = secrets.mask(echoes.strip(part.text), self.secrets)
            self.secrets = self.secrets if found <= self.secrets else self.secrets | found
            fingerprint = identity.fingerprint(self._scope, origin.private_to, item.role, part.text)
            link, self._fingerprint = identity.keyed(self._scope, self._fingerprint, fingerprint), fingerprint
            withheld = not origin.capture or rules.switches_off(item.role, speaker, kind) or rules.excludes(part.text)
            status = Status.WITHHELD if withheld else Status.STORED if text == part.text else Status.MASKED
            shared = kind is Kind.MESSAGE and bool(text) and not self._one_off and not authority.is_heartbeat(text)
            yield Source(
                "", text, speaker, Lane.CAPTURED, kind, origin.observed_at, status, shared, origin.private_to, link=link
            )


def _extend(scope: Scope, seed: bytes, entries: list[Entry], drafts: Sequence[_Draft]) -> None:
    chain, running = (entries[-1].chain, entries[-1].running_tokens) if entries else (seed, 0)
    for draft in drafts:
        tokens = _MESSAGE_TOKENS + sum(draft.sizes) + draft.reasoning_tokens
        chain, running = identity.keyed(scope, chain, draft.item.identity), running + tokens
        entries.append(Entry(draft.item, draft.sources, draft.sizes, draft.reasoning_tokens, tokens, running, chain))


def _trails(trail: Trail, drafts: Sequence[_Draft]) -> Iterator[Trail]:
    for draft in drafts:
        parent = draft.sources[-1].id if draft.sources else trail.parent
        weight = trail.weight + weight_of(draft.item, draft.sources)
        yield (trail := Trail(parent, draft.fingerprint, draft.secrets, weight))


def _frame_tokens(conversation: Conversation, counter: Counter) -> int:
    return sum(map(counter.count, (*conversation.instruction_texts(), conversation.tools_text())))
