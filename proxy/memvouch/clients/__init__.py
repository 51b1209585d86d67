"""Clients of the memory API. They import nothing else from memvouch."""
