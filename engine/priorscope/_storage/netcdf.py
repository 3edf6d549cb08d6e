"""The ways in and out. HDF5 and xarray are slow to import, and most runs are never saved."""

from priorscope._arrays import Floats
from priorscope._runs import Snapshot


def read_run(name: str, content: bytes) -> Snapshot:
    from priorscope._storage.reading import run_in

    return run_in(name, content)


def run_as_netcdf(run: Snapshot, new_inputs: Floats | None = None) -> bytes:
    from priorscope._storage.writing import netcdf_of

    return netcdf_of(run, new_inputs)
