"""For programs that import these names from here."""

from memvouch.store.sql.sweep import *  # noqa: F403
from memvouch.store.sql.sweep import SqlSweep

SqliteSweep = SqlSweep
