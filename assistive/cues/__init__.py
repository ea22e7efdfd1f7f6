"""Decides what the wearer is told, and when."""
