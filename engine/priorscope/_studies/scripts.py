"""Short Python programs that repeat what is shown. Users' text enters them only as literals."""

import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from typing import Any

import pandas as pd

from priorscope._analysis import grid
from priorscope._data import Dataset
from priorscope._registry import OWN_KEY, PRIORS
from priorscope._runs import Snapshot
from priorscope._settings import ModelSettings, SamplerSettings, Settings
from priorscope._tables import holds_dates

SourceCode = Callable[[str], str]  # gives the code that stands for a data set's source
_ALWAYS_WRITTEN = ("prior", "hidden", "bound", "seed")


def _literal(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_literal, value))}]"
    return repr("inf" if value == math.inf else value)


def _script(code: str) -> str:
    promise = (
        f"Under Priorscope {version('priorscope')}, on one machine, converged runs repeat exactly."
    )
    if OWN_KEY.search(code):
        code = f"# First define your own prior, as with priorscope.load_plugin(FILE).\n{code}"
    return f'"""{promise}"""\n\nimport priorscope\n\n{code}\n'


def _call(function: str, first: str, options: Mapping[str, Any]) -> str:
    lines = [first, *(f"{key}={_literal(value)}" for key, value in options.items())]
    return f"priorscope.{function}(\n" + "".join(f"    {line},\n" for line in lines) + ")"


def _options(data: Dataset, *parts: Settings) -> dict[str, Any]:
    options = {
        part.fields()[name].keyword or name: value
        for part in (data.settings, *parts)
        for name, value in vars(part).items()
        if name != "source" and (name in _ALWAYS_WRITTEN or value != getattr(type(part), name))
    }
    options |= {"target": data.target, "inputs": data.coding.sources, "task": data.task}
    # Named as inputs, dates would turn from labels into numbers.
    labelled = {name: pd.Series(levels, dtype=object) for name, levels in data.coding.columns}
    if dated := [name for name, levels in labelled.items() if holds_dates(levels)]:
        options["categorical"] = tuple(dict.fromkeys([*(data.settings.categorical or ()), *dated]))
    return options


def _fit(run: Snapshot, source_code: SourceCode) -> str:
    data = run.model.data
    options = _options(data, run.model.settings, run.sampler)
    return textwrap.indent(
        _call("fit", source_code(data.settings.source), options), "    "
    ).lstrip()


def runs_script(runs: Sequence[Snapshot], source_code: SourceCode = repr) -> str:
    data = runs[0].model.data
    rows = data.coding.restore(grid(data, (data.first_input,), {}, 5))
    columns = {
        name: [float(f"{v:.6g}") if isinstance(v, float) else v for v in values]
        for name, values in rows.to_dict("list").items()
    }
    calls = "".join(f"    {_fit(run, source_code)},\n" for run in runs)
    printing = "for result in results:\n    print(result)\n    print(result.predict(rows))"
    return _script(f"results = [\n{calls}]\nrows = {columns!r}\n{printing}")


def comparison_script(runs: Mapping[str, Snapshot], source_code: SourceCode, **options: Any) -> str:
    calls = "".join(f"    {name!r}: {_fit(run, source_code)},\n" for name, run in runs.items())
    comparing = _call("compare", "results", options)
    return _script(f"results = {{\n{calls}}}\ncomparison = {comparing}\ncomparison.print()")


def sweep_script(
    data: Dataset,
    models: Sequence[ModelSettings],
    sampler: SamplerSettings,
    source_code: SourceCode,
    **options: Any,
) -> str:
    """The models are a grid of priors and residual models. `options` has the swept values."""
    shared: dict[str, Any] = {}
    for model in models:  # each has only the settings that it uses
        shared |= {
            k: v
            for k, v in _options(data, model, sampler).items()
            if k not in vars(model) or model.uses(k)
        }
    shared = {
        k: v for k, v in shared.items() if k not in ("prior", "residual", "widths", "max_seconds")
    }
    shared["priors"] = tuple(dict.fromkeys(model.prior for model in models))
    if residuals := [model.residual for model in models if PRIORS[model.prior].takes_residuals]:
        shared["residuals"] = tuple(dict.fromkeys(residuals))
    if (transforms := tuple(dict.fromkeys(model.transform for model in models))) != ("none",):
        shared["transform"] = transforms
    if widths := {f"{model.prior}.{slot}": text for model in models for slot, text in model.widths}:
        shared["widths"] = widths
    shared = {k: v for k, v in shared.items() if k not in options.get("sweep", ())}
    comparing = _call("compare", source_code(data.settings.source), shared | options)
    return _script(f"comparison = {comparing}\ncomparison.print()")


def reproduction_script(name: str, seed: int) -> str:
    return _script(
        f"report = priorscope.reproduce({name!r}, seed={seed})\n"
        f"report.print()\nreport.save({name!r})"
    )
