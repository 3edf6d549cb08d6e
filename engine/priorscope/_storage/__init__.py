"""Runs as NetCDF files."""

from priorscope._storage.format import MOST_FILE_BYTES, SIGNATURE
from priorscope._storage.netcdf import read_run, run_as_netcdf
from priorscope._storage.source import renumbered, source_of
