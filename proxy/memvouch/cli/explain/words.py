"""A sentence for each word that a receipt can carry. The console says the same, so they are kept below both."""

from memvouch.memory.insights.words import FOLDS, GATES, GRADES, OUTCOMES, REVIEWS, RULINGS, STATES, WARNINGS

__all__ = ["FOLDS", "GATES", "GRADES", "OUTCOMES", "REVIEWS", "RULINGS", "STATES", "WARNINGS"]
