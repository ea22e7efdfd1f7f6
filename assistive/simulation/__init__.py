"""Seeded walks with exact truth."""
