"""One trainer, and what each network gives it: batches and losses."""
