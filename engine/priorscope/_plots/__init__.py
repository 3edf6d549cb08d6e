"""Plots described as plain values, which the page, figure files and CSV all draw on."""
