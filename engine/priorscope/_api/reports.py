"""Tables, figures and notes, as the public sees them."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from priorscope._errors import unknown
from priorscope._plots import (
    Findings,
    as_holoviews,
    export_files,
    notebook_html,
    print_findings,
    save_export,
)
from priorscope._scripts import Script
from priorscope._studies import BatchResults


class Report:
    """Tables, figures and notes. `reproduce`, `Result.report` and `Result.summary` make one."""

    __module__ = "priorscope"

    def __init__(
        self,
        _name: str,
        _findings: Findings,
        _results: BatchResults | None = None,
        _script: Callable[[], Script] | None = None,
        _source: str | None = None,
    ) -> None:
        self._name = _name
        self._source = _source  # of the data, which no export may overwrite
        self._make_script = _script  # which visits every row, and so waits until it is needed
        self._is_complete = _results is None or len(_results.outcomes) == _results.total
        if _results and _results.done < _results.total:
            _findings = _findings.as_partial(_results.done, _results.total)
        self._findings = _findings

    def __repr__(self) -> str:
        return f"<Report: {self._findings.title}. Its print() shows it, and save() keeps it.>"

    @property
    def complete(self) -> bool:
        """Whether every job had finished without an error."""
        return self._is_complete

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables, and the numbers of every plot, under the names of their files."""
        return self._findings.numbers()

    @property
    def notes(self) -> list[str]:
        """Explanations and warnings, in words meant for people."""
        found = self._findings
        return [text for text in (found.headline, *found.notes, *found.warnings) if text]

    def print(self) -> None:
        """Print the tables and the notes, as the command line does."""
        print_findings(self._findings)

    def plot(self, name: str | None = None) -> Any:
        """A figure as a HoloViews layout.

        Args:
            name: Its name in `tables`. By default, the first figure.
        """
        charts = {chart.name: chart for chart in self._findings.charts}
        if (chosen := name or next(iter(charts), "")) not in charts:
            raise unknown("figure", chosen, charts)
        return as_holoviews([charts[chosen]])

    def save(
        self, folder: str | os.PathLike[str], formats: str | Sequence[str] = "png"
    ) -> list[Path]:
        """Write the figures, their numbers as CSV, an HTML report and a script. Returns the files.

        Unless the data are bundled, the script comes with a copy of the columns in use. The files
        are written all or not at all. They replace an earlier export's, but never one of your own.

        Args:
            folder: Where to write. It is made if need be.
            formats: "png", "svg", or a list of both.
        """
        forms = [formats] if isinstance(formats, str) else formats
        report = f"{self._name}.html"
        script = self._make_script() if self._make_script else None
        files = export_files(self._findings, report, forms, script.code if script else "")
        files |= script.files() if script else {}
        return save_export(Path(folder).expanduser(), report, files, [self._source])

    def _repr_html_(self) -> str:
        return notebook_html(replace(self._findings, charts=self._findings.charts[:1]))
