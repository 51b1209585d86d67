"""Only an old name of `store/sql/rows.py`, kept for the programs that import it."""

from memvouch.store.sql.rows import *  # noqa: F403
