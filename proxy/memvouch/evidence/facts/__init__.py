"""What a text asserts, and whether a later statement changes an earlier one. All of it is deterministic.

Reading: `lines` → `clauses` (of `tokens` and `values`) → `syntax` and `manner` → `claims`, `changes` and `people`,
which fill `slots` with `things` → `standing`. `reading` drives them.
Comparing: `compare` asks `subjects` whether two claims are about one thing, and `differences` whether both can hold.
A short message is also read into `bags` of words, which `loose` weighs where the parser finds no change.
Where neither is sure, `features` of two short texts go to a small `network`, whose odds `learned` reads.

A wrong REPLACES hides a true fact, so each rule errs towards UNSURE or UNRELATED.
"""

from memvouch.evidence.facts.compare import relate
from memvouch.evidence.facts.doubts import is_doubtful
from memvouch.evidence.facts.loose import keys as loose_keys
from memvouch.evidence.facts.model import Relation, Standing, Statement
from memvouch.evidence.facts.reading import statements

__all__ = ["Relation", "Standing", "Statement", "is_doubtful", "loose_keys", "relate", "statements"]
