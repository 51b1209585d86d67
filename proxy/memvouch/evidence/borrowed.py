"""A source that was read from another partition than the one that was asked. It is never stored as such."""

import re

from msgspec.structs import astuple

from memvouch.evidence.sources import Cited, Source


class Borrowed(Cited, gc=False):
    """Its citation is empty unless it is part of a document."""

    partition: str = ""

    @classmethod
    def of(cls, source: Source, partition: str) -> "Borrowed":
        borrowed = cls(*astuple(source))
        borrowed.partition = partition
        return borrowed


def lender(source: Source) -> str:
    """The partition that it is from, unless it is the asker's own."""
    return source.partition if isinstance(source, Borrowed) else ""


def remark(source: Source) -> str:
    """For a heading, which no name may end."""
    name = re.sub(r"[^\w./-]", "_", lender(source))
    return name and f"from partition {name}"
