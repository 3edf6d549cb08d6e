"""Compiled code. Everything that numba compiles lives here, since the cache is keyed on it."""
