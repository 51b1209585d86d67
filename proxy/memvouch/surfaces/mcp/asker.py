"""Only an old name of `surfaces/asker.py`, kept for the programs that import it."""

from memvouch.surfaces.asker import Asker as Asker
