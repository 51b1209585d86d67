"""Turns the items of a conversation into sources. It only reads the store; the caller commits what is new."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from memvouch.context.history import Entry, History
from memvouch.context.view import View
from memvouch.evidence import authority, echoes, secrets
from memvouch.evidence.sources import Kind, Lane, Scope, Source, Status
from memvouch.memory import counting, identity
from memvouch.memory.offload import offload
from memvouch.memory.tokens import Counter
from memvouch.memory.transcripts import Trail, Transcript, Transcripts, weight_of
from memvouch.memory.withholding import Withholding
from memvouch.store import Store, StoreError
from memvouch.wire.conversation import Conversation, Request
from memvouch.wire.items import Item, Role

# What providers add around each message.
_MESSAGE_TOKENS = 4
# Hashing for one source is as much work as reading this much text.
_PER_SOURCE = 32
# As many sources as one step adds.
_FEW = 50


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

    def reply_sources(self, reply: Sequence[Item]) -> list[Source]:
        conversation = self.history.conversation
        reader = Reader(self.scope, self.origin, self.transcript.trails[-1], one_off=conversation.is_one_off)
        sources = [source for item in reply for source in reader.sources(item, after_reply=False)]
        parent = self.transcript.trails[-1].parent
        for source in sources:
            source.parent, source.id = parent, identity.source_id(self.scope, source.link, parent.encode() or b"0")
            parent = source.id
        return sources


class Capturer:
    def __init__(self, store: Store) -> None:
        self._store, self.transcripts = store, Transcripts()

    async def read(self, scope: Scope, request: Request, origin: Origin, counter: Counter) -> Captured:
        held = request.protocol.server_history(request.fields).encode()
        seed = identity.keyed(scope, request.protocol.name.encode(), origin.private_to.encode(), held)
        key, earlier, conversation, reused = await self._recognise(scope, seed, request, counter)

        entries, trails = (list(earlier.entries[:reused]), list(earlier.trails[:reused])) if earlier else ([], [])
        start = trails[-1] if trails else Trail("", held)
        reader = Reader(scope, origin, start, one_off=conversation.is_one_off)
        unread = sum([len(item.raw) for item in conversation.items[reused:]])
        own = await counting.ahead(conversation.items[reused:], counter) if unread > counting.WORTH_SHARING else counter
        drafts = await offload(unread, lambda: list(reader.drafts(conversation, reused, own)))

        sources = [source for draft in drafts for source in draft.sources]
        newest = sum([len(draft.sources) for draft in drafts[: conversation.newest - reused]])
        appended = earlier is not None and reused == len(earlier.entries)
        failure, slides = None, bool(reused and earlier and earlier.slides)
        try:
            linked = await self._linked(scope, start.parent, sources, appended=appended)
            new, realigned = await self._identify(scope, start.parent, sources, newest, origin, linked)
            slides |= realigned and not reused
        except StoreError as error:
            failure, new = error, _withheld(scope, start.parent, sources, newest, origin)
        await offload(_PER_SOURCE * len(drafts), lambda: _extend(scope, seed, entries, trails, drafts))

        frame = conversation.frame()
        if earlier and earlier.counted_with == counter.name and earlier.frame == frame:
            frame_tokens = earlier.frame_tokens
        else:
            frame_tokens = await offload(sum(map(len, frame)), lambda: _frame_tokens(conversation, counter))
        items = conversation.everything[len(request.lead) :]
        transcript = Transcript(
            key,
            len(request.body),
            counter.name,
            items,
            entries,
            trails,
            frame,
            frame_tokens,
            slides,
            View(),
            scope.erasures,
        )
        last = len(earlier.entries) - 1 if earlier else len(entries)
        continued = earlier and last < len(entries) and earlier.entries[last].chain == entries[last].chain
        return Captured(
            scope=scope,
            origin=origin,
            history=History(conversation, entries, frame_tokens, slides),
            transcript=transcript,
            new=new,
            cached_view=earlier.view if earlier and continued else None,
            failure=failure,
        )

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

    async def _linked(self, scope: Scope, parent: str, sources: Sequence[Source], *, appended: bool) -> list[Source]:
        """An agent makes the same call with the same result again and again, and the earlier times do not matter."""
        links = [source.link for source in sources]
        if appended and len(links) <= _FEW:
            return await self._store.linked_after(
                scope, parent, set(links), [*identity.following(scope, parent, links)]
            )
        return await self._store.linked(scope, set(links))

    async def _identify(
        self, scope: Scope, parent: str, sources: Sequence[Source], newest: int, origin: Origin, linked: list[Source]
    ) -> tuple[list[Source], bool]:
        """Sets each source's id. Returns the new ones, and whether the first was found in mid-conversation."""
        links = [source.link for source in sources]
        assigned = identity.assign(scope, parent, links, linked, newest=newest, observed_at=origin.observed_at)
        ids = await offload(_PER_SOURCE * len(links), lambda: list(assigned))
        stored = {source.id: source for source in linked}
        if realigned := {source.parent for source in linked}.intersection(ids).difference(stored):
            stored |= {source.id: source for source in await self._store.sources(scope, realigned)}
        new = await offload(2 * len(ids), lambda: _unstored(sources, ids, parent, newest, linked, stored))
        if scope.erasures and new:
            erased = await self._store.erasures.erased(scope, {source.text for source in new})
            for source in (each for each in new if each.text in erased):
                source.status = Status.ERASED
        return new, bool(ids) and ids[0] in realigned and ids[0] in stored


def _unstored(
    sources: Sequence[Source],
    ids: Sequence[str],
    parent: str,
    newest: int,
    linked: Sequence[Source],
    stored: Mapping[str, Source],
) -> list[Source]:
    """Gives each source its id, and what the store says of it. Returns those that are to be stored."""
    # Withheld text is stored only if its very request comes again with capture on, not when the talk moves on.
    resent = bool(ids) and ids[-1] in stored and stored[ids[-1]].status is Status.WITHHELD
    # Where retention has taken what came before a mark, its id may not be found again. Its link is.
    marked = {source.link for source in linked if source.status is Status.WITHHELD}
    new = []
    for at, (source, id_) in enumerate(zip(sources, ids, strict=True)):
        source.id, source.parent, parent = id_, parent, id_
        old = stored.get(id_)
        if old is None and at < newest and source.link in marked:
            source.status = Status.WITHHELD
        if old is None or (old.status is Status.WITHHELD and resent and at >= newest):
            new.append(source)
        else:
            source.observed_at, source.authority, source.shared = old.observed_at, old.authority, old.shared
            # Text that is stored can cover, even in a request that captures nothing.
            if old.status is not Status.STORED or source.status is Status.WITHHELD:
                source.status = old.status
    return new


def _withheld(scope: Scope, parent: str, sources: Sequence[Source], newest: int, origin: Origin) -> list[Source]:
    """Without the store, ids are a guess. That is good enough to keep what was withheld from being stored later."""
    links = [source.link for source in sources]
    ids = identity.assign(scope, parent, links, (), newest=newest, observed_at=origin.observed_at)
    for source, id_ in zip(sources, ids, strict=True):
        source.id, source.parent, parent = id_, parent, id_
    return [source for source in sources[newest:] if source.status is Status.WITHHELD]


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
        for at in range(start, len(items)):
            item = items[at]
            after_reply = items[at - 1].role is Role.MODEL if at else bool(conversation.server_history)
            sources = tuple(self.sources(item, after_reply=after_reply))
            sizes = tuple(counter.count(part.text) for part in item.parts)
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


def _extend(scope: Scope, seed: bytes, entries: list[Entry], trails: list[Trail], drafts: Sequence[_Draft]) -> None:
    chain, running = (entries[-1].chain, entries[-1].running_tokens) if entries else (seed, 0)
    parent, weight = (trails[-1].parent, trails[-1].weight) if trails else ("", 0)
    for draft in drafts:
        tokens = _MESSAGE_TOKENS + sum(draft.sizes) + draft.reasoning_tokens
        chain, running = identity.keyed(scope, chain, draft.item.identity), running + tokens
        parent = draft.sources[-1].id if draft.sources else parent
        entries.append(Entry(draft.item, draft.sources, draft.sizes, draft.reasoning_tokens, tokens, running, chain))
        weight += weight_of(draft.item, draft.sources)
        trails.append(Trail(parent, draft.fingerprint, draft.secrets, weight))


def _frame_tokens(conversation: Conversation, counter: Counter) -> int:
    return sum(map(counter.count, (*conversation.instruction_texts(), conversation.tools_text())))
