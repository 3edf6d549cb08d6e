"""Markov chain Monte Carlo: the moves that advance a chain, whatever its prior and likelihood."""
