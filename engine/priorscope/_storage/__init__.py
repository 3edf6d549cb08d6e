"""Runs as NetCDF files."""
