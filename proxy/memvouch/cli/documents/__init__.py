"""`memvouch documents` and `memvouch sync`."""
