"""Networks, training data, training and scoring."""
