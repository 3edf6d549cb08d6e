"""A short Python program that repeats some runs. Users' text enters it only as literals."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from priorscope import __version__
from priorscope._analysis.slices import grid
from priorscope._runs.snapshot import Snapshot
from priorscope._tables.dates import holds_dates
from priorscope_dashboard._session.own_data import SAVED_RUN, own_file_name

_ALWAYS_WRITTEN = ("prior", "hidden", "bound", "seed")


def _literal(value: Any) -> str:
    return f"[{', '.join(map(_literal, value))}]" if isinstance(value, tuple) else repr(value)


def _call(run: Snapshot) -> str:
    data = run.model.data
    source, name = data.settings.source, own_file_name(data.settings.source)
    first = repr(source if name is None else f"./{name}")
    if source.startswith(SAVED_RUN):
        first = f"priorscope.load({first}).data"
    options = {
        "sampler" if key == "method" else key: value
        for part in (data.settings, run.model.settings, run.sampler)
        for key, value in vars(part).items()
        if key != "source" and (key in _ALWAYS_WRITTEN or value != getattr(type(part), key))
    }
    options |= {"target": data.target, "inputs": data.coding.sources, "task": data.task}
    # Named as inputs, dates would turn from labels into numbers.
    if dated := [
        name for name, levels in data.coding.columns if holds_dates(pd.Series(levels, dtype=object))
    ]:
        options["categorical"] = tuple(dict.fromkeys([*(data.settings.categorical or ()), *dated]))
    lines = [first, *(f"{key}={_literal(value)}" for key, value in options.items())]
    return "priorscope.fit(\n" + "".join(f"        {line},\n" for line in lines) + "    )"


def script_for(runs: Sequence[Snapshot]) -> str:
    data = runs[0].model.data
    rows = data.coding.restore(grid(data, (data.first_input,), {}, 5))
    columns = {
        name: [float(f"{v:.6g}") if isinstance(v, float) else v for v in values]
        for name, values in rows.to_dict("list").items()
    }
    calls = "".join(f"    {_call(run)},\n" for run in runs)
    return f'''"""Under Priorscope {__version__}, on one machine, converged runs repeat exactly."""

import priorscope

results = [
{calls}]
rows = {columns!r}
for result in results:
    print(result)
    print(result.predict(rows))
'''
