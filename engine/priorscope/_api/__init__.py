"""Fitting, comparing and their results: all that is public."""
