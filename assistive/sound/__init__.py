"""Turns cues into stereo samples made for bone conduction."""
