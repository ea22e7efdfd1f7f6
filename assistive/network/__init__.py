"""Runs the panoptic network and groups its output into segments."""
