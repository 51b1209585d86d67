"""Choices that a target takes from its input, so that a saved input fails again."""

import tempfile
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from random import Random


@contextmanager
def shrunk(module, name, data):
    """A size of 1 to 256 in place of one that no short input would reach."""
    size = getattr(module, name)
    setattr(module, name, 1 + sum(data[:1]))
    try:
        yield
    finally:
        setattr(module, name, size)


@contextmanager
def as_file(content):
    with tempfile.NamedTemporaryFile() as file:
        file.write(content)
        file.flush()
        yield Path(file.name)


def cut(stream):
    """Chunks, some of them empty, and many that end at a line's end or within it."""
    random = Random(stream)
    ends = [at + random.randrange(2) for at, byte in enumerate(stream) if byte in b"\r\n" and random.random() < 0.5]
    ends += random.choices(range(len(stream) + 1), k=8)
    return [stream[start:end] for start, end in pairwise([0, *sorted(ends), len(stream)])]
