"""Methods that stand something simpler in for the posterior: a mode, a Gaussian or an ensemble."""
