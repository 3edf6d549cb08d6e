"""Reopen a saved run. The file may come from a stranger, so nothing in it is taken on trust."""

import io
import json
from typing import Any

import h5py
import numpy as np

from priorscope._analysis import Check
from priorscope._arrays import Floats
from priorscope._data import Dataset, InputCoding, Rows
from priorscope._errors import PriorscopeError, quoted
from priorscope._files import HDF5_SIGNATURE
from priorscope._models import new_model
from priorscope._registry import CATALOG, LIKELIHOODS
from priorscope._runs import Phase, Snapshot, State
from priorscope._samplers import STATISTICS
from priorscope._settings import DataSettings, ModelSettings, SamplerSettings
from priorscope._storage.format import MOST_FILE_BYTES, NEWEST_FORMAT, OWN_GROUP
from priorscope._tables import ORDERS, Conventions, Dates, TimeKind, require_small


def run_in(name: str, content: bytes) -> Snapshot:
    try:
        if len(content) > MOST_FILE_BYTES:
            raise PriorscopeError(f"It is over {MOST_FILE_BYTES // 2**20:,} MB.")
        if not content.startswith(HDF5_SIGNATURE):
            raise PriorscopeError("It is not a NetCDF file. Give one that Priorscope saved.")
        with h5py.File(io.BytesIO(content)) as file:
            return _snapshot(file, len(content))
    except PriorscopeError as error:
        raise PriorscopeError(f"Cannot open {quoted(name)}. {error}") from None
    except (
        OSError,
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
        RuntimeError,
        OverflowError,
    ):
        raise PriorscopeError(
            f"Cannot open {quoted(name)}. It is damaged or incomplete. Save the run again."
        ) from None


def _require(condition: object) -> None:
    if not condition:
        raise ValueError


def _member(group: Any, name: str) -> Any:
    """HDF5 can point into other files, which would let a visitor read this machine's."""
    _require(isinstance(group.get(name, getlink=True), h5py.HardLink))
    member = group[name]
    _require(isinstance(member, h5py.Group) or not (member.external or member.is_virtual))
    return member


def _array(group: Any, name: str, file_bytes: int) -> Floats:
    stored = _member(group, name)
    _require(stored.dtype.kind in "fi" and stored.nbytes <= 20 * file_bytes)  # no zip bombs
    values = np.ascontiguousarray(stored[()], dtype=float)
    _require(not np.isnan(values).any())
    return values


def _snapshot(file: Any, size: int) -> Snapshot:
    if "priorscope_format" not in file.attrs:
        raise PriorscopeError("It is not a run that Priorscope saved.")
    if (found := int(np.ravel(file.attrs["priorscope_format"])[0])) > NEWEST_FORMAT:
        raise PriorscopeError(
            f"It has format {found}, from a later Priorscope. Upgrade to open it."
        )
    own, settings = _member(file, OWN_GROUP), json.loads(file.attrs["settings"])
    data = _dataset(own, size, _data_settings(settings["data"]))
    model = new_model(data, ModelSettings.picked_from(settings["model"]))
    sampler, run = SamplerSettings.picked_from(settings["sampler"]), json.loads(own.attrs["run"])
    warmup, sampling = (_array(own, name, size) for name in ("warmup", "sampling"))
    for draws in warmup, sampling:  # the kernels do not check their bounds
        _require(
            draws.ndim == 3 and draws.shape[::2] == (sampler.chains, model.draw_size + STATISTICS)
        )
        draws.flags.writeable = False
    warmup_length, check, error = int(run["warmup_length"]), run["check"], run["integration_error"]
    strides, state = [int(each) for each in run["strides"]], State(run["state"])
    _require(warmup.size + sampling.size and min(strides) > 0 and state.is_final)
    return Snapshot(
        model=model,
        sampler=sampler,
        state=state,
        warmup_length=warmup_length,
        iteration=int(run["iteration"]),
        warmup=Phase(warmup, strides[0], 0),
        sampling=Phase(sampling, strides[1], warmup_length),
        check=_check(check) if check else None,
        integration_error=None if error is None else float(error),
        cpu_seconds=float(run["cpu_seconds"]),
        work_seconds=float(run["work_seconds"]),
        error=None,
    )


def _check(saved: dict[str, Any]) -> Check:
    figures = int(saved["draws"]), float(saved["rhat"]), float(saved["ess"])
    flags = bool(saved.get("is_stalled")), bool(saved.get("has_missed_mode"))
    return Check(*figures, str(saved["worst"]), (), *flags)


def _data_settings(saved: dict[str, Any]) -> DataSettings:
    """A run that names no reading rules had the first, so its new rows are read by those too."""
    if saved.get("source") not in CATALOG:  # bundled sets are read alike by all rules
        saved = {"reading_rules": DataSettings.FIRST_RULES} | saved
    return DataSettings.picked_from(saved)


def _texts(values: Any) -> tuple[str, ...]:
    return tuple(str(each) for each in values)


def _dataset(own: Any, size: int, settings: DataSettings) -> Dataset:
    facts = json.loads(own.attrs["data"])
    columns = tuple((str(name), _texts(levels)) for name, levels in facts["encoding"])
    dates = {
        str(name): Dates(TimeKind(kind), order if order in ORDERS else None)
        for name, (kind, order) in facts.get("dates", {}).items()
    }
    _require(all((name, ()) in columns for name in dates))
    coding = InputCoding(columns, dates)
    outputs, groups, target = (_texts(facts[k]) for k in ("output_names", "group_names", "target"))
    _require(facts["task"] in LIKELIHOODS and target and coding.names)
    _require(len(outputs) > 1 if LIKELIHOODS[facts["task"]].is_categorical else outputs == target)

    def rows(part: str) -> Rows:
        x, y, *codes = (_array(own, f"{part}_{name}", size) for name in Rows.__annotations__)
        require_small(len(x), len(coding.names))
        _require(x.shape[1:] == (len(coding.names),) and y.shape == (len(x), len(outputs)))
        _require(all(each.shape == (len(x),) for each in codes))
        _require(all(np.isfinite(each).all() for each in (x, y, *codes)))
        _require(np.isin(codes[0], range(len(groups))).all())
        return Rows(x, y, *(each.astype(np.int64) for each in codes))

    bundled = CATALOG.get(settings.source)
    truth = bundled.truth if bundled and bundled.target == target else None
    return Dataset(
        settings=settings,
        title=str(facts["title"]),
        task=facts["task"],
        target=target,
        coding=coding,
        output_names=outputs,
        group_columns=_texts(facts["group_columns"]),
        group_names=groups,
        train=rows("train"),
        test=rows("test"),
        rows_dropped=int(facts["rows_dropped"]),
        truth=truth if truth and truth.inputs == coding.names else None,
        notes=_texts(facts["notes"]),
        is_blank=bool(facts["is_blank"]),
        conventions=Conventions.from_json(facts.get("conventions", {})),
    )
