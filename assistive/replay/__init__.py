"""Runs recordings and photos through the product and writes the results."""
