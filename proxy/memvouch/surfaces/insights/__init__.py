"""The memory API's routes behind the console."""

from memvouch.memory.service import Memory
from memvouch.surfaces.calls import Routes
from memvouch.surfaces.insights import graph, memories, proposals, traffic


def routes(memory: Memory) -> Routes:
    return [*traffic.routes(memory), *memories.routes(memory), *proposals.routes(memory), *graph.routes(memory)]
