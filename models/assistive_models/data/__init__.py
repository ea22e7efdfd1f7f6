"""Photos, their labels, and the views of them that the network trains on."""
