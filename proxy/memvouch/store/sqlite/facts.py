"""For programs that import these names from here."""

from memvouch.store.sql.facts import *  # noqa: F403
from memvouch.store.sql.facts import SqlFacts

SqliteFacts = SqlFacts
