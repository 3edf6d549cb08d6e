"""The functions that a prior can be put on: networks and Gaussian processes."""
