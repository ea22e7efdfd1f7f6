"""What depth alone says: the ground, its edges, and what stands on or over it."""
