"""What is asked of draws: bands, diagnostics, scores and cross-validation."""
