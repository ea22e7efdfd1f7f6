"""The wearable network, the two papers' networks, and the modules that they share."""
