"""The memory API's routes for openapi."""

from memvouch.memory.service import Memory
from memvouch.surfaces.calls import Routes


def routes(memory: Memory) -> Routes:
    return []
