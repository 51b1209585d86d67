"""Only an old name of `store/sql/insertion.py`, kept for the programs that import it."""

from memvouch.store.sql.insertion import *  # noqa: F403
