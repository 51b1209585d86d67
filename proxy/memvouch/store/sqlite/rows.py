"""For programs that import these names from here."""

from memvouch.store.sql.rows import *  # noqa: F403
