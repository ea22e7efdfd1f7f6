"""The wording, and the phrase bank rendered from it."""
