"""Runs: chains advanced in the background, judged at fixed iterations, seen as snapshots."""
