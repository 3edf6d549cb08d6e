"""Plots and tables of the fits. The engine computes every statistic that they show."""
