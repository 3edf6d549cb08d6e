"""Models: a prior and a likelihood, composed into a target density, chains and predictions."""
