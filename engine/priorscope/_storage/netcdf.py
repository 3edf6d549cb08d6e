"""The ways in and out. HDF5 and xarray are slow to import, and most runs are never saved."""

from importlib.metadata import version
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np

from priorscope._data import NewRows
from priorscope._inference import Snapshot
from priorscope._storage.predictions import DIMENSIONS, MOST_JOINT_ROWS, DrawnPredictions

if TYPE_CHECKING:
    import xarray as xr


def read_run(name: str, content: bytes) -> Snapshot:
    from priorscope._storage.reading import run_in

    return run_in(name, content)


def run_as_netcdf(run: Snapshot, new_rows: NewRows | None = None) -> bytes:
    from priorscope._storage.writing import netcdf_of

    return netcdf_of(run, new_rows)


def run_as_bare_netcdf(run: Snapshot) -> bytes:
    from priorscope._storage.writing import bare_netcdf_of

    return bare_netcdf_of(run)


def prediction_draws(
    run: Snapshot, rows: NewRows, noise: bool, most_draws: int | None
) -> "tuple[xr.DataArray, list[str]]":
    """Each draw's prediction at each row, and any note on them."""
    import xarray as xr

    draws = run.draws
    if most_draws is not None:
        in_each_chain = max(1, most_draws // len(draws))
        draws = draws[:, :: -(-draws.shape[1] // in_each_chain)]
    is_joint = len(rows.inputs) <= max(MOST_JOINT_ROWS, run.model.most_joint_rows)
    predictions = DrawnPredictions(run.model, draws, rows, is_joint, noise)
    predictions.require_room("Give fewer rows at a time, or ask for fewer with most_draws.")
    values = np.empty(predictions.shape)
    predictions.fill(values)
    apart = f"Over {MOST_JOINT_ROWS} rows are drawn one by one, so do not combine them."
    array = xr.DataArray(values, predictions.coordinates, DIMENSIONS, "prediction")
    return array, [] if is_joint else [apart]


def run_for_arviz(run: Snapshot) -> Any:
    import xarray as xr

    from priorscope._storage.groups import arviz_groups
    from priorscope._storage.writing import attributes

    groups = arviz_groups(run, attributes(run))
    if find_spec("arviz") and version("arviz").startswith("0."):
        import arviz

        return arviz.InferenceData(**groups)
    return xr.DataTree.from_dict(groups)
