"""Turns partial public labels into full, model-labelled training targets."""
