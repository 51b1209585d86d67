"""`wrap`, `stop` and `doctor`: running a coding agent through a proxy that outlives it."""
