"""The ways in and out. HDF5 and xarray are slow to import, and most runs are never saved."""

from importlib.metadata import version
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from priorscope._arrays import Floats
from priorscope._runs import Snapshot

if TYPE_CHECKING:
    import xarray as xr


def read_run(name: str, content: bytes) -> Snapshot:
    from priorscope._storage.reading import run_in

    return run_in(name, content)


def run_as_netcdf(run: Snapshot, new_inputs: Floats | None = None) -> bytes:
    from priorscope._storage.writing import netcdf_of

    return netcdf_of(run, new_inputs)


def prediction_draws(
    run: Snapshot, inputs: Floats, noise: bool
) -> "tuple[xr.DataArray, list[str]]":
    from priorscope._storage.groups import draws_at

    return draws_at(run, inputs, noise)


def run_for_arviz(run: Snapshot) -> Any:
    import xarray as xr

    from priorscope._storage.groups import arviz_groups
    from priorscope._storage.writing import attributes

    groups = arviz_groups(run, attributes(run))
    if find_spec("arviz") and version("arviz").startswith("0."):
        import arviz

        return arviz.InferenceData(**groups)
    return xr.DataTree.from_dict(groups)
