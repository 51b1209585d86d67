"""Gives each occurrence of text one id, however often a client sends it again.

A source's id is a keyed hash of its text and of the id before it, so a conversation is a path in
a tree, and a reply captured from the answer has the id that it will have in the next request.
A client that drops old messages breaks the path. Its history is found again by `link`, a keyed
hash of two texts in a row.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import count

from memvouch.context.turns import RETRY_SECONDS
from memvouch.evidence.sources import Authority, Kind, Scope, Source
from memvouch.wire.items import Role

# An opening that has been said this often is numbered by its last time, so that the earlier ones need not be read.
OFTEN = 50


def keyed(scope: Scope, *pieces: bytes) -> bytes:
    return blake2b(b"\0".join(pieces), key=scope.key, digest_size=16).digest()


def source_id(scope: Scope, *pieces: bytes) -> str:
    return f"src_{keyed(scope, b'id', *pieces)[:8].hex()}"


def fingerprint(scope: Scope, private_to: str, role: Role, text: str) -> bytes:
    return keyed(scope, f"{private_to}\0{role}\0{text}".encode())


def link_of(scope: Scope, source: Source, before: Source | None) -> bytes:
    """From what is stored. It is the link that capture makes, unless a text was masked or came in another role."""

    def of(each: Source) -> bytes:
        role = Role.MODEL if each.authority is Authority.ASSISTANT else Role.USER
        return fingerprint(scope, each.private_to, Role.TOOL if each.kind is Kind.OUTPUT else role, each.text)

    return keyed(scope, of(before) if before else b"", of(source))


def opaque(scope: Scope) -> str:
    """What stands for a partition's name wherever that must not be written."""
    return f"scope_{keyed(scope, b'scope').hex()}"


def following(scope: Scope, parent: str, links: Iterable[bytes]) -> Iterator[str]:
    """The ids that `links` get after `parent`, unless the store knows them by others."""
    for link in links:
        yield (parent := source_id(scope, link, parent.encode() or b"0"))


def assign(
    scope: Scope, parent: str, links: Sequence[bytes], stored: Sequence[Source], *, newest: int, observed_at: float
) -> Iterator[str]:
    """An id for each of `links`, which follow `parent`. From `newest` on they were never sent before."""
    by_link = defaultdict[bytes, list[Source]](list)
    for source in stored:
        by_link[source.link].append(source)
    for at, link in enumerate(links):
        siblings = [source for source in by_link[link] if source.parent == parent]
        followed = [source.parent for source in by_link[links[at + 1]]] if at + 1 < newest else []
        if not parent and at >= newest:
            # The same opening at another time is another conversation.
            siblings = [source for source in siblings if abs(source.observed_at - observed_at) < RETRY_SECONDS]
            parent = siblings[-1].id if siblings else _opening_id(scope, link, by_link[link], observed_at)
        elif siblings:
            parent = next((source.id for source in reversed(siblings) if source.id in followed), siblings[-1].id)
        else:
            parent = followed[-1] if followed else next(following(scope, parent, [link]))
        yield parent


def _opening_id(scope: Scope, link: bytes, alike: Sequence[Source], observed_at: float) -> str:
    """Retention may have taken some of those `alike`, so their number alone could give the id of one that is left."""
    if len(alike) >= OFTEN:
        # An import may have put an old one last, which has been followed before.
        return source_id(scope, link, b"again %d" % (observed_at // RETRY_SECONDS), alike[-1].id.encode())
    taken = {source.id for source in alike}
    return next(id_ for number in count(len(alike)) if (id_ := source_id(scope, link, b"%d" % number)) not in taken)
