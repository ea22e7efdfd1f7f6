"""Joins geometry and segments over time into tracks, hazards and the surface ahead."""
