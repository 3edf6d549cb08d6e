"""Priors: one file each, with its card, settings, refusals and kernel."""
