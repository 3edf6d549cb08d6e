"""The settings that each function and command takes, under their headings."""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from priorscope._errors import PriorscopeError, unknown
from priorscope._settings.data import DataSettings
from priorscope._settings.fields import Field, Settings, Statements, Texts
from priorscope._settings.file import FileSettings
from priorscope._settings.model import ModelSettings
from priorscope._settings.plots import PlotSettings
from priorscope._settings.presets import PresetSettings
from priorscope._settings.sampler import SamplerSettings
from priorscope._settings.studies import (
    ComparisonSettings,
    EvidenceSettings,
    GridSettings,
    ReproductionSettings,
)


class Option(NamedTuple):
    name: str  # of its field
    field: Field
    default: Any

    @property
    def keyword(self) -> str:
        return self.field.keyword or self.name

    @property
    def is_repeated(self) -> bool:
        """Whether each of its items has an option to itself, whose flag is then singular."""
        return isinstance(self.field, Texts | Statements)

    @property
    def flag(self) -> str:
        word = self.keyword.removesuffix("s") if self.is_repeated else self.keyword
        return f"--{word.replace('_', '-')}"

    @property
    def default_text(self) -> str:
        return self.field.format(self.default) or self.field.unset

    @property
    def meaning(self) -> str:
        return f"{self.field.help} {self.field.limits}".strip()

    def describe(self) -> str:
        return (
            f"{self.meaning} Default: {self.default_text}." if self.default_text else self.meaning
        )


Options = dict[str, list[Option]]


def _options(*owners: type[Settings], without: Collection[str] = ()) -> list[Option]:
    return [
        Option(name, field, getattr(owner, name))
        for owner in owners
        for name, field in owner.fields().items()
        if name not in without
    ]


_IN_DEFAULT_MODEL = {
    "prior": "the default model's, or flat if a bound is given, or gp if a covariance is",
    "hidden": "8, or 2 with a named prior",
    "residual": "the default model's, or normal with a named prior",
    "transform": "the default model's, or none with a named prior",
}


def _as_in_fit(option: Option) -> Option:
    """Some defaults of a single fit depend on whether a prior is named."""
    if option.name not in _IN_DEFAULT_MODEL:
        return option
    return Option(option.name, replace(option.field, unset=_IN_DEFAULT_MODEL[option.name]), None)


FIT_OPTIONS: Options = {
    "Data": _options(DataSettings, without=("source", *FileSettings.fields())),
    "Reading a file": _options(FileSettings),
    "Model": [_as_in_fit(option) for option in _options(ModelSettings, PresetSettings)],
    "Sampler": _options(SamplerSettings),
}
COMPARE_OPTIONS: Options = {
    "Comparison": _options(GridSettings, ComparisonSettings, EvidenceSettings),
    **FIT_OPTIONS,
    "Model": _options(
        ModelSettings, PresetSettings, without=("prior", "residual", *GridSettings.fields())
    ),
    # A limit by the clock would make the verdict depend on the machine.
    "Sampler": [
        each._replace(default=None) if each.name == "max_seconds" else each
        for each in FIT_OPTIONS["Sampler"]
    ],
}
PLOT_OPTIONS: Options = {"Options": _options(PlotSettings, without=["edit"])}
REPRODUCE_OPTIONS: Options = {"Effort": _options(ReproductionSettings)}


# What other tools call some of the options.
_KNOWN_AS = {"offset": "exposure", "kernel": "covariance", "sample_weight": "row_weights"}


def by_field_name(keywords: Mapping[str, Any], options: Options) -> dict[str, Any]:
    """Check the keywords, and give them the names of their fields."""
    names = {each.keyword: each.name for group in options.values() for each in group}
    for keyword in keywords:
        if _KNOWN_AS.get(keyword) in names:
            raise PriorscopeError(f"There is no option {keyword!r}. Use {_KNOWN_AS[keyword]!r}.")
        if keyword not in names:
            raise unknown("option", keyword, names)
    return {names[keyword]: value for keyword, value in keywords.items()}


Documented = TypeVar("Documented", bound=Callable[..., Any])


def documenting(options: Options) -> Callable[[Documented], Documented]:
    """Append a line for each option to a function's docstring."""

    def append(function: Documented) -> Documented:
        lines = [inspect.cleandoc(function.__doc__ or "")]
        for heading, group in options.items():
            lines += [
                "",
                f"{heading}:",
                *(f"    {each.keyword}: {each.describe()}" for each in group),
            ]
        function.__doc__ = "\n".join(lines)
        return function

    return append
