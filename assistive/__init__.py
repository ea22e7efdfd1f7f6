"""What the wearer runs. Nothing here imports torch."""
