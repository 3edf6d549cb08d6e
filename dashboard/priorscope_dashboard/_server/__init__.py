"""Serving the page: its assembly, its frames, and the patches that its libraries need."""
