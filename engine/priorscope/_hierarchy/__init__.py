"""Widths and noise levels that have priors of their own, and the named parts of a draw."""
