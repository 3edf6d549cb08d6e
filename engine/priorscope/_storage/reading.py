"""Reopen a saved run. The file may come from a stranger, so nothing in it is taken on trust."""

import io
import json
import math
from dataclasses import replace
from typing import Any

import h5py
import numpy as np

from priorscope._analysis import Check
from priorscope._arrays import Floats
from priorscope._data import CATALOG, MOST_CASES, Dataset, InputCoding, Rows, gap_mark
from priorscope._errors import PriorscopeError, quoted
from priorscope._files import HDF5_SIGNATURE
from priorscope._inference import Phase, Snapshot, Standing, State, new_inference, new_model
from priorscope._likelihoods import LIKELIHOODS
from priorscope._posterior import Model
from priorscope._settings import DataSettings, Gains, ModelSettings, SamplerSettings
from priorscope._storage import migrations
from priorscope._storage.format import FORMAT, MOST_FILE_BYTES, OWN_GROUP, PHASES
from priorscope._tables import ORDERS, Conventions, Dates, TimeKind, require_small

_ROW_ARRAYS = ("inputs", "outputs", "groups", "numbers", "clusters")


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
    found = int(np.ravel(file.attrs["priorscope_format"])[0])
    if found > FORMAT:
        raise PriorscopeError(
            f"It has format {found}, from a later Priorscope. Upgrade to open it."
        )
    is_old = found < FORMAT
    own = _member(file, OWN_GROUP)
    settings = json.loads(file.attrs["settings"])
    facts = json.loads(own.attrs["data"])
    if is_old:
        settings = migrations.present_settings(settings, facts)
        facts = migrations.present_facts(facts)
    data = _dataset(own, size, DataSettings.picked_from(settings["data"]), facts)
    gains = _gains(settings["model"].get("gains"))
    model = new_model(data, replace(ModelSettings.picked_from(settings["model"]), gains=gains))
    sampler = SamplerSettings.picked_from(settings["sampler"])
    warmup, sampling = (_draws(own, phase, size, model, is_old) for phase in PHASES)
    _require(len(warmup) == len(sampling) == new_inference(model, sampler).stream_count)
    progress = json.loads(own.attrs["run"])
    warmup_length = int(progress["warmup_length"])
    strides = [int(stride) for stride in progress["strides"]]
    state = State(progress["state"])
    _require(warmup.size + sampling.size and min(strides) > 0 and state.is_final)
    run = Snapshot(
        model=model,
        sampler=sampler,
        state=state,
        warmup_length=warmup_length,
        iteration=int(progress["iteration"]),
        warmup=Phase(warmup, strides[0], 0),
        sampling=Phase(sampling, strides[1], warmup_length),
        standing=Standing() if is_old else _standing(progress["standing"]),
        cpu_seconds=float(progress["cpu_seconds"]),
        work_seconds=float(progress["work_seconds"]),
        error=None,
    )
    if not is_old:
        return run
    error = _number_or_none(progress["integration_error"])
    return migrations.with_standing(run, _check(progress["check"]), error)


def _gains(saved: Any) -> Gains | None:
    if saved is None:
        return None
    height, steepness, pairs = saved
    stretches = {str(name): float(gain) for name, gain in pairs}
    _require(all(1e-9 < gain < 1e9 for gain in (height, steepness, *stretches.values())))
    return Gains(float(height), float(steepness), (*stretches.items(),))


def _draws(own: Any, phase: str, size: int, model: Model, is_old: bool) -> Floats:
    """Every block's shape is checked, since the kernels do not check their bounds."""
    if is_old:
        blocks = migrations.named_blocks(_array(own, phase, size), model)
    else:
        stored = [name for name in model.blocks.shapes if f"{phase}_{name}" in own]
        blocks = {name: _array(own, f"{phase}_{name}", size) for name in stored}
    leading = blocks["log_likelihood"].shape
    _require(len(leading) == 2)
    blocks.setdefault("diverging", np.full(leading, np.nan))  # unknown, as before format 4
    if is_old and "objectives" in model.blocks.shapes:
        blocks["objectives"] = np.full(leading + model.blocks.shapes["objectives"], -np.inf)
    for name, shape in model.blocks.shapes.items():
        if 0 in shape:
            blocks[name] = np.empty(leading + shape)
    draws = model.blocks.joined(blocks)
    draws.flags.writeable = False
    return draws


def _number_or_none(saved: Any) -> float | None:
    return None if saved is None else float(saved)


def _standing(saved: dict[str, Any]) -> Standing:
    return Standing(
        is_settled=bool(saved["is_settled"]),
        worth=float(saved["worth"]),
        is_at_limit=bool(saved["is_at_limit"]),
        is_stalled=bool(saved["is_stalled"]),
        check=_check(saved["check"]),
        integration_error=_number_or_none(saved["integration_error"]),
    )


def _check(saved: dict[str, Any] | None) -> Check | None:
    if saved is None:
        return None
    return Check(
        draws=int(saved["draws"]),
        rhat=float(saved["rhat"]),
        ess=float(saved["ess"]),
        worst=str(saved["worst"]),
        suspects=(),
        is_stalled=bool(saved.get("is_stalled")),
        has_missed_mode=bool(saved.get("has_missed_mode")),
        tail_ess=_number_or_none(saved.get("tail_ess")),
    )


def _texts(values: Any) -> tuple[str, ...]:
    return tuple(str(value) for value in values)


def _dataset(own: Any, size: int, settings: DataSettings, facts: dict[str, Any]) -> Dataset:
    columns = tuple((str(name), _texts(levels)) for name, levels in facts["encoding"])
    dates = {
        str(name): Dates(TimeKind(kind), order if order in ORDERS else None)
        for name, (kind, order) in facts["dates"].items()
    }
    _require(all((name, ()) in columns for name in dates))
    fills = {str(name): float(fill) for name, fill in facts["fills"].items()}
    marked = _texts(facts["marked"])
    coding = InputCoding(columns, dates, fills, marked)
    _require(all((name, ()) in columns and math.isfinite(fill) for name, fill in fills.items()))
    _require(fills.keys() >= set(marked))
    _require(coding.sources[len(coding.table_columns) :] == tuple(map(gap_mark, marked)))
    weight_column = None if facts["weight_column"] is None else str(facts["weight_column"])
    outputs, groups, target = (_texts(facts[k]) for k in ("output_names", "group_names", "target"))
    _require(facts["task"] in LIKELIHOODS and target and coding.names)
    _require(len(outputs) > 1 if LIKELIHOODS[facts["task"]].is_categorical else outputs == target)

    def rows(part: str) -> Rows:
        x, y, *codes = (_array(own, f"{part}_{name}", size) for name in _ROW_ARRAYS)
        weights = _array(own, f"{part}_weights", size) if weight_column else None
        exposures = _array(own, f"{part}_exposures", size) if settings.exposure else None
        amounts = [amount for amount in (weights, exposures) if amount is not None]
        _require(all((amount > 0).all() for amount in amounts))
        _require(weights is None or weights.sum() <= MOST_CASES)
        require_small(len(x), len(coding.names))
        _require(x.shape[1:] == (len(coding.names),) and y.shape == (len(x), len(outputs)))
        _require(all(column.shape == (len(x),) for column in (*codes, *amounts)))
        _require(all(np.isfinite(array).all() for array in (x, y, *codes, *amounts)))
        _require(np.isin(codes[0], range(len(groups))).all())
        groups_of_rows, numbers, clusters = (code.astype(np.int64) for code in codes)
        return Rows(x, y, groups_of_rows, numbers, clusters, weights, exposures)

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
        weight_column=weight_column,
        is_blank=bool(facts["is_blank"]),
        conventions=Conventions.from_json(facts["conventions"]),
    )
