"""For programs that import these names from here."""

from memvouch.store.sql.transfers import *  # noqa: F403
from memvouch.store.sql.transfers import SqlTransfers

SqliteTransfers = SqlTransfers
