"""A Gaussian process: a covariance, and a solver that conditions it on what is known."""
