"""Runs as NetCDF files.

ArviZ's groups are for people. A run is reopened from the group `priorscope` alone, whose draws have
the columns that the models lay out. To change those, or what the JSON means, raise the format and
migrate older files in `reading`.

Format 2 adds dates as inputs, the robust scale, counts, varying noise, more than 20 units and more
than 16 chains. A run with none of them is written as format 1.
"""

NEWEST_FORMAT = 2
OWN_GROUP = "priorscope"
MOST_FILE_BYTES = 2**30
SIGNATURE = b"\x89HDF\r\n\x1a\n"
