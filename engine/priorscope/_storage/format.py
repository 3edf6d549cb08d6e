"""Runs as NetCDF files.

ArviZ's groups are for people. A run is reopened from the group `priorscope` alone. That has an
array for each block of the draws and each column of the rows, and JSON for the rest. To change what
any of them means, raise the format and add a step to `migrations`.
"""

FORMAT = 4
OWN_GROUP = "priorscope"
PHASES = ("warmup", "sampling")
MOST_FILE_BYTES = 2**30
