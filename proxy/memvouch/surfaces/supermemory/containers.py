"""Container tags as partitions. Every name passes through `Call.naming`."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from memvouch.gateway.errors import invalid, not_found
from memvouch.gateway.options import LONGEST_PARTITION
from memvouch.gateway.routes import decode_name
from memvouch.memory.service import Memory
from memvouch.store.sql.documents import Document
from memvouch.surfaces.calls import Call

# No tag of Supermemory's has one.
_JOINT = ","


class Wire(Struct, rename="camel", kw_only=True):
    """Unknown fields are ignored, since most of them tune a pipeline that we do not have."""


class Tagged(Wire, kw_only=True):
    container_tag: str | None = None
    container_tags: Annotated[list[str], Meta(max_length=50)] | None = None

    @property
    def tags(self) -> list[str]:
        return sorted({*(self.container_tags or ()), *([] if self.container_tag is None else [self.container_tag])})


def tags_of(partition: str) -> list[str]:
    return partition.split(_JOINT)


def for_writing(call: Call, tags: Sequence[str]) -> Call:
    """Several tags name one partition together. To take any one of them could pool what their users said."""
    for tag in tags:
        call.naming(tag)
    return call.naming(_JOINT.join(tags)) if tags else call


def for_reading(call: Call, tags: Sequence[str]) -> list[Call]:
    """Each tag's partition, and the one that they name together."""
    together = _JOINT.join(tags)
    is_possible = len(tags) > 1 and len(together) <= LONGEST_PARTITION and call.caller.reaches(together)
    return [call.naming(name) for name in (*tags, *[together] * is_possible)] or [call]


def namespace(call: Call) -> Call:
    return call.naming(decode_name(call.parts[0]))


async def anywhere(memory: Memory, call: Call, id_or_name: str, tags: Sequence[str] = ()) -> tuple[Call, Document]:
    """In the partitions that `tags` name, or else in any that the caller may reach."""
    homes = {name: id_ for name, id_ in await memory.documents.homes(id_or_name) if call.caller.reaches(name)}
    if tags:
        homes = {name: homes[name] for each in for_reading(call, tags) if (name := each.partition) in homes}
    if len(homes) > 1:
        raise invalid("documents in several containers have this customId; give the document's id")
    if not homes:
        raise not_found("there is no such document")
    [(partition, id_)] = homes.items()
    return call.naming(partition), await memory.documents.get(partition, id_)
