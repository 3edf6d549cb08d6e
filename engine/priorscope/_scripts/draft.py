"""Put a script together: its data, its runs, and the files that those need."""

import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from typing import Any

from priorscope._data import CANVASES, CATALOG, Dataset
from priorscope._inference import Snapshot
from priorscope._scripts.code import call, changed_options, keywords, literal
from priorscope._scripts.data_files import reading_code, table_file
from priorscope._settings import NO_TIME_LIMIT, OWN_KEY, DataSettings, FileSettings
from priorscope._storage import run_as_bare_netcdf, source_of

_NAME = "reproduce"
_FOLDER = "reproduced"
_SLOWEST_MACHINE = 4  # times as long as this one took


@dataclass(frozen=True)
class Script:
    code: str
    needs: Mapping[str, Callable[[], bytes]]  # what makes each file that it opens, by name

    def files(self) -> dict[str, bytes]:
        """The script itself, and all that must lie beside it."""
        needed = {name: make() for name, make in self.needs.items()}
        return {f"{_NAME}.py": self.code.encode()} | needed


def is_sampled_again(run: Snapshot) -> bool:
    """Whether a script samples the run. Otherwise it opens a file of the run's draws.

    A user's own prior cannot be written into a script.
    """
    return run.is_repeatable and not OWN_KEY.search(run.model.settings.prior)


def _numbered(name: str, joint: str, number: int) -> str:
    return name if number == 1 else f"{name}{joint}{number}"


def _data_options(data: Dataset, settings: DataSettings) -> dict[str, Any]:
    """Every role is named, so that nothing is left to be judged from the table."""
    options = changed_options(settings)
    options.pop("source", None)
    options.pop("row_weights", None)
    if data.weight_column:
        options["row_weights"] = data.weight_column
    return options | {"target": data.target, "inputs": data.coding.table_columns, "task": data.task}


class Draft:
    """A script in the making. Asking for data or a run adds whatever that needs."""

    def __init__(self) -> None:
        self._paragraphs: list[str] = []
        self._files: dict[str, Callable[[], bytes]] = {}
        self._data_variables: dict[tuple[str, str], str] = {}
        self._tables = 0
        self._saved_runs = 0

    def data(self, data: Dataset) -> str:
        """The variable that holds these data and their options, as keywords of `fit`."""
        key = data.digest, data.outline_digest
        if key in self._data_variables:
            return self._data_variables[key]
        variable = _numbered("data", "_", len(self._data_variables) + 1)
        self._data_variables[key] = variable
        source = data.settings.source
        if source in CATALOG or source in CANVASES:
            arguments = keywords({"data": source} | _data_options(data, data.settings))
        else:
            arguments = self._own_table(data)
        self._paragraphs.append(f"{variable} = {call('dict', arguments)}")
        return variable

    def _own_table(self, data: Dataset) -> list[str]:
        """Add a user's table as a file, and give the keywords under which it is these data."""
        orders: Mapping[str, Sequence[str]]
        if data.table is None:
            source, settings = source_of(data, "data")
            table = source.table
            orders = source.reading.orders
        else:
            settings = replace(data.settings, groups=data.group_columns or None)
            table = data.table
            orders = data.orders
        self._tables += 1
        file = f"{_numbered(f'{_NAME}-data', '-', self._tables)}.csv"
        variable = _numbered("table", "_", self._tables)
        self._files[file] = partial(table_file, table)
        self._paragraphs.append(reading_code(table, data.coding.dates, orders, file, variable))
        already_read = settings.with_values(vars(FileSettings()))
        return [f"data={variable}", *keywords(_data_options(data, already_read))]

    def run(self, run: Snapshot) -> tuple[str, str]:
        """A comment or nothing, and an expression that gives the run as a Result."""
        if is_sampled_again(run):
            return "", self._fit_call(run)
        self._saved_runs += 1
        file = f"{_numbered(f'{_NAME}-run', '-', self._saved_runs)}.nc"
        self._files[file] = partial(run_as_bare_netcdf, run)
        comment = "A new run would not give these very draws, so they are opened. For one, use:"
        comment = textwrap.indent(f"{comment}\n{self._fit_call(run)}\n", "# ")
        return comment, call("priorscope.load", [literal(file)])

    def _fit_call(self, run: Snapshot) -> str:
        """It names the prior, which turns the default model off, so no later default can matter."""
        seconds = min(math.ceil(_SLOWEST_MACHINE * run.work_seconds), NO_TIME_LIMIT)
        sampler = replace(run.sampler, max_seconds=max(run.sampler.max_seconds, seconds))
        model = run.model.settings
        named = [*filter(model.uses, ("prior", "hidden", "bound"))]
        options = changed_options(model, named) | changed_options(sampler, ["seed"])
        return call("priorscope.fit", [f"**{self.data(run.model.data)}", *keywords(options)])

    def ending_with(self, variable: str, expression: str, *before: str) -> Script:
        """The whole script. After any paragraphs `before`, it prints and saves a report."""
        last = f"{variable} = {expression}\n{variable}.print()\n{variable}.save({_FOLDER!r})"
        body = "\n\n".join([*self._paragraphs, *before, last])
        about = [
            f"Repeats an export of Priorscope {version('priorscope')} in the folder {_FOLDER!r}.",
            "",
            "On that version and machine, work that had ended gives exactly the same numbers.",
        ]
        if self._files:
            about.append(f"Run it beside the files that came with it: {', '.join(self._files)}.")
        imports = ["import pandas as pd"] if self._tables else []
        opening = ['"""' + "\n".join(about) + '\n"""', "\n".join([*imports, "import priorscope"])]
        if OWN_KEY.search(body):
            opening.append("# To sample your own prior, first call priorscope.load_plugin(FILE).")
        return Script("\n\n".join([*opening, body]) + "\n", self._files)
