"""The live wearable: a parent that owns the sound and the buttons, and a child that sees."""
