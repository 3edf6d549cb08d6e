"""An approximate sampler for predictions: an optimised start, then unadjusted dynamics."""
