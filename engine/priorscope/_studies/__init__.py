"""Work made of independent fits: comparisons, sweeps and replications."""
