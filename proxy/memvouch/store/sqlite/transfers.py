"""Only an old name of `store/sql/transfers.py`, kept for the programs that import it."""

from memvouch.store.sql.transfers import *  # noqa: F403
from memvouch.store.sql.transfers import SqlTransfers

SqliteTransfers = SqlTransfers
