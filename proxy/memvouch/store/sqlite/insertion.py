"""For programs that import these names from here."""

from memvouch.store.sql.insertion import *  # noqa: F403
