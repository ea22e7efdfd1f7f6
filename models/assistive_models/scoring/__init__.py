"""Scores models on the held-out photos."""
