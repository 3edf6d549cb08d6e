"""The three cases of Vehtari and Lampinen's appendix, and the values in its prose."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from priorscope._errors import unknown
from priorscope._priors import PRIORS


@dataclass(frozen=True)
class Preset:
    title: str
    source: str
    priors: tuple[str, ...]
    residuals: tuple[str, ...] = ("normal",)
    options: Mapping[str, Any] = field(default_factory=dict)
    widths: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by prior
    appendix_sampler: Mapping[str, Any] = field(default_factory=dict)  # used only by that sampler


_ROBOT_ARM = {"hidden": 8, "standardize": False}
_SHORT_PATHS = {"path_length": 10, "step_size": 0.4, "persistence": 0.9, "window": 1}

PRESETS = {
    "robot-arm": Preset(
        "Robot arm", "robot-arm", ("ard", "gp"), options=_ROBOT_ARM, appendix_sampler=_SHORT_PATHS
    ),
    "robot-arm-prose": Preset(
        "Robot arm, as in the prose",
        "robot-arm",
        ("ard", "gp"),
        options=_ROBOT_ARM,
        widths={
            "ard": {"input_weights": "x0.05:1:0.5", "output_weights": f"{0.05 / 8**2}:0.5"},
            "gp": {"relevance": "0.05:1:0.5", "jitter": "0.1"},
        },
        appendix_sampler=_SHORT_PATHS,
    ),
    "concrete": Preset(
        "Concrete",
        "concrete",
        ("ard",),
        ("group-t", "normal"),
        options={"hidden": 8, "standardize": True},
        appendix_sampler={"path_length": 100, "step_size": 0.5, "persistence": 0.9, "window": 5},
    ),
    "forest": Preset(
        "Forest scenes",
        "foliage",
        ("ard",),
        options={"hidden": 8, "standardize": True},
        widths={"ard": {"input_weights": "x0.2:0.5:1"}},
        appendix_sampler={"path_length": 10, "step_size": 0.2, "persistence": 0.95, "window": 1},
    ),
}


def with_preset(given: Mapping[str, Any]) -> dict[str, Any]:
    """Fill in the options for one run from `given["preset"]`. What is given takes precedence."""
    name = given.get("preset")
    if name is None:
        return dict(given)
    if name not in PRESETS:
        raise unknown("preset", name, PRESETS)
    preset = PRESETS[name]
    prior = given.get("prior", preset.priors[0])
    defaults = {"prior": prior, **preset.options}
    if prior in PRIORS and not PRIORS[prior].is_truncated:
        defaults["residual"] = preset.residuals[0]
    if given.get("method") == "appendix":
        defaults |= preset.appendix_sampler
    widths = {**preset.widths.get(prior, {}), **dict(given.get("widths") or {})}
    return {**defaults, **given, "widths": widths}
