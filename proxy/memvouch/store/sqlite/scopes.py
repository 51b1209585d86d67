"""Only an old name of `store/sql/scopes.py`, kept for the programs that import it."""

from memvouch.store.sql.scopes import *  # noqa: F403
