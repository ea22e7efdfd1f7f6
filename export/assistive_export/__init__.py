"""From a checkpoint to the files that the wearable runs."""
