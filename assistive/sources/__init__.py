"""Cameras and recordings, each giving the same Frame type."""
