"""Runs as NetCDF files."""

from priorscope._storage.format import MOST_FILE_BYTES
from priorscope._storage.netcdf import (
    prediction_draws,
    read_run,
    run_as_bare_netcdf,
    run_as_netcdf,
    run_for_arviz,
)
from priorscope._storage.source import DATA_VIEW, renumbered, rows_in_use, source_of
