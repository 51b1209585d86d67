"""Moved to `surfaces/asker.py`. This name stays for programs that import it."""

from memvouch.surfaces.asker import Asker as Asker
