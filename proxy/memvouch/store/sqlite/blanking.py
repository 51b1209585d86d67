"""Only an old name of `store/sql/blanking.py`, kept for the programs that import it."""

from memvouch.store.sql.blanking import *  # noqa: F403
