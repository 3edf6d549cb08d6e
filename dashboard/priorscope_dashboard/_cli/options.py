"""Command-line flags made from the settings' own descriptions."""

import argparse
from typing import Any

from priorscope._data.catalog import CATALOG
from priorscope._fields import Choice, Columns, Number, Settings
from priorscope._settings import DataSettings, ModelSettings, SamplerSettings


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def add_flag(group: Any, owner: type[Settings], name: str, metavar: str, flag: str = "") -> None:
    field, default = owner.fields()[name], getattr(owner, name)
    kind: Any = str
    about = field.help
    if isinstance(field, Number):
        kind = float
    elif isinstance(field, Columns):
        kind = _names
    elif isinstance(field, Choice):
        about += f" One of: {', '.join(field.options)}."
    if default is not None:
        about += f" Default: {default:g}." if kind is float else f" Default: {default}."
    group.add_argument(
        flag or f"--{name.replace('_', '-')}",
        dest=name,
        type=kind,
        default=argparse.SUPPRESS,
        metavar=metavar,
        help=about.replace("%", "%%"),
    )


def add_data_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="DATA", help=f"A CSV file, or one of: {', '.join(CATALOG)}."
    )
    group = parser.add_argument_group("data")
    for name, metavar in {
        "target": "COL",
        "inputs": "A,B",
        "task": "TASK",
        "replicate": "N",
    }.items():
        add_flag(group, DataSettings, name, metavar)
    group.add_argument(
        "--no-standardize",
        dest="standardize",
        action="store_false",
        help="Apply the priors and the bound in the data's own units.",
    )


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model")
    metavars = {"prior": "NAME", "hidden": "K", "bound": "B", "independence_limit": "D"}
    for name, metavar in metavars.items():
        add_flag(group, ModelSettings, name, metavar)


def add_sampler_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("sampler")
    add_flag(group, SamplerSettings, "method", "NAME", "--sampler")
    metavars = {"seed": "S", "ess": "N", "max_seconds": "T", "chains": "N", "warmup": "N"}
    for name, metavar in (metavars | {"step_size": "E", "path_length": "L"}).items():
        add_flag(group, SamplerSettings, name, metavar)
