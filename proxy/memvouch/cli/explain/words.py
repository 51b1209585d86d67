"""Only an old name of `memory/insights/words.py`, kept for the programs that import it."""

from memvouch.memory.insights.words import FOLDS, GATES, GRADES, OUTCOMES, REVIEWS, RULINGS, STATES, WARNINGS

__all__ = ["FOLDS", "GATES", "GRADES", "OUTCOMES", "REVIEWS", "RULINGS", "STATES", "WARNINGS"]
