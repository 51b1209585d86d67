"""For programs that import these names from here."""

from memvouch.store.sql.passages import *  # noqa: F403
