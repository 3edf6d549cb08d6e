"""Runs as NetCDF files.

ArviZ's groups are for people. A run is reopened from the group `priorscope` alone, whose draws have
the columns that the models lay out. To change those, or what the JSON means, raise the format and
migrate older files in `reading`.

Format 2 adds dates as inputs, the robust scale, counts, varying noise, more than 20 units and more
than 16 chains. Format 3 adds further priors, activations, transforms, negative binomial counts,
cold posteriors, the process for classes, and no or over 100 units. Format 4 adds the moderate
ARD prior. A run gets the oldest that fits.
"""

NEWEST_FORMAT = 4
OWN_GROUP = "priorscope"
MOST_FILE_BYTES = 2**30
