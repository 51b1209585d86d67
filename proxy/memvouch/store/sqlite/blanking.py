"""For programs that import these names from here."""

from memvouch.store.sql.blanking import *  # noqa: F403
