"""The wearable network and the modules that it takes from the two papers."""
