"""The memory API's routes for conversations."""

from memvouch.memory.service import Memory
from memvouch.surfaces.calls import Routes


def routes(memory: Memory) -> Routes:
    return []
