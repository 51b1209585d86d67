"""For programs that import these names from here."""

from memvouch.store.sql.scopes import *  # noqa: F403
