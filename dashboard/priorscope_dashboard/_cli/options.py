"""Command-line flags made from the settings' own descriptions."""

import argparse
from typing import Any

from priorscope._registry import CATALOG
from priorscope._settings.data import DataSettings
from priorscope._settings.fields import Choice, Columns, Number, Settings, comma_separated
from priorscope._settings.model import ModelSettings
from priorscope._settings.presets import PRESETS
from priorscope._settings.sampler import SamplerSettings
from priorscope._settings.widths import SLOTS


def _slot_and_width(text: str) -> tuple[str, str]:
    slot, equals, width = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("write SLOT=WIDTH, as in noise=0.05:0.5")
    return slot.strip().replace("-", "_"), width


def add_flag(
    group: Any,
    owner: type[Settings],
    name: str,
    metavar: str,
    flag: str = "",
    has_default: bool = True,
) -> None:
    field, default = owner.fields()[name], getattr(owner, name)
    kind: Any = str
    about = field.help
    if isinstance(field, Number):
        kind = float
    elif isinstance(field, Columns):
        kind = comma_separated
    elif isinstance(field, Choice):
        about += f" One of: {', '.join(field.options)}."
    if has_default and default is not None and not isinstance(default, tuple):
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
        "source",
        metavar="DATA",
        help=f"A table's file, such as CSV, xlsx or Stata, or one of: {', '.join(CATALOG)}.",
    )
    group = parser.add_argument_group("data")
    for name, metavar in {
        "target": "COL",
        "inputs": "A,B",
        "task": "TASK",
        "groups": "A,B",
        "categorical": "A,B",
        "test_share": "SHARE",
        "split_by": "COL",
        "replicate": "N",
        "target_scale": "SCALE",
    }.items():
        add_flag(group, DataSettings, name, metavar)
    group.add_argument(
        "--no-standardize",
        dest="standardize",
        action="store_false",
        default=argparse.SUPPRESS,
        help="Apply the priors and the bound in the data's own units.",
    )
    group = parser.add_argument_group("reading a file", "Each is found from the file unless given.")
    for name in "separator", "decimal", "header", "skip", "encoding", "sheet":
        add_flag(group, DataSettings, name, "N" if name == "skip" else name.upper())
    add_flag(group, DataSettings, "missing", "A,B")
    add_flag(group, DataSettings, "date_order", "ORDER")


def add_model_flags(parser: argparse.ArgumentParser, without: tuple[str, ...] = ()) -> None:
    group = parser.add_argument_group("model")
    metavars = {"prior": "NAME", "hidden": "K", "bound": "B", "independence_limit": "D"}
    metavars |= {"data_weight": "W", "residual": "NAME", "group_dof": "NU", "dof_grid": "A,B"}
    metavars |= {"integration_points": "N"}
    for name, metavar in metavars.items():
        if name not in without:
            add_flag(group, ModelSettings, name, metavar)
    group.add_argument(
        "--width",
        dest="widths",
        action="append",
        type=_slot_and_width,
        default=argparse.SUPPRESS,
        metavar="SLOT=WIDTH",
        help=f"A width in FBM's notation, such as input_weights=x0.2:0.5:1. May be repeated. "
        f"Slots: {', '.join(SLOTS)}.",
    )
    group.add_argument(
        "--preset",
        metavar="NAME",
        help=f"Take the options not given from a case of the appendix: {', '.join(PRESETS)}.",
    )


def add_sampler_flags(parser: argparse.ArgumentParser, usual_time_limit: bool = True) -> None:
    group = parser.add_argument_group("sampler")
    add_flag(group, SamplerSettings, "method", "NAME", "--sampler")
    metavars = {"seed": "S", "ess": "N", "max_seconds": "T", "max_iterations": "N"}
    metavars |= {"chains": "N", "warmup": "N"}
    for name, metavar in (
        metavars | {"step_size": "E", "path_length": "L", "persistence": "P", "window": "W"}
    ).items():
        has_default = usual_time_limit or name != "max_seconds"
        add_flag(group, SamplerSettings, name, metavar, has_default=has_default)
