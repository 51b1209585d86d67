"""Every target by its name: a check of one input, and a function that gives its seeds."""

from tests.fuzz import containers, documents, evidence, imports, wire

TARGETS = wire.TARGETS | imports.TARGETS | documents.TARGETS | containers.TARGETS | evidence.TARGETS
