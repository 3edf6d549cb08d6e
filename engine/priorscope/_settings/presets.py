"""Named sets of options: one for prediction, and the cases of Vehtari and Lampinen's appendix."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from priorscope._settings.cards import PRIOR_CARDS
from priorscope._settings.fields import Choice, Settings, setting
from priorscope._settings.model import ModelSettings


@dataclass(frozen=True)
class Preset:
    title: str
    source: str | None  # the data that it is for, unless it suits any
    priors: tuple[str, ...]
    residuals: tuple[str, ...] = ("normal",)
    options: Mapping[str, Any] = field(default_factory=dict)
    widths: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by prior
    appendix_sampler: Mapping[str, Any] = field(default_factory=dict)  # used only by that sampler

    @property
    def listed_widths(self) -> tuple[tuple[str, str, str], ...]:
        """Each as its prior, its slot and itself, in order."""
        own = self.widths.items()
        return tuple(sorted((prior, *pair) for prior, slots in own for pair in slots.items()))

    def values(self, method: str | None) -> dict[str, Any]:
        """The settings that all its priors share, under this sampler."""
        return {**self.options, **(self.appendix_sampler if method == "appendix" else {})}


_APPENDIX = {"hidden": 8, "layers": 1, "standardize": True, "shared_sigma": True}
_ROBOT_ARM = _APPENDIX | {"standardize": False}
_SHORT_PATHS = {"path_length": 10, "step_size": 0.4, "persistence": 0.9, "window": 1}

PREDICTION = "prediction"
PRESETS = {
    # `prediction_preset` adds what depends on the table.
    PREDICTION: Preset(
        "For prediction",
        None,
        ("moderate-ard",),
        options={"hidden": 16, "layers": 3, "method": "microcanonical"},
        widths={"moderate-ard": {"input_weights": "x0.7:1.5:1", "output_weights": "x3:2"}},
    ),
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
        options=_APPENDIX,
        appendix_sampler={"path_length": 100, "step_size": 0.5, "persistence": 0.9, "window": 5},
    ),
    "forest": Preset(
        "Forest scenes",
        "foliage",
        ("ard",),
        options=_APPENDIX,
        widths={"ard": {"input_weights": "x0.2:0.5:1"}},
        appendix_sampler={"path_length": 10, "step_size": 0.2, "persistence": 0.95, "window": 1},
    ),
}


NO_PRESET = Preset("None", "iris", ("flat",))


@dataclass(frozen=True)
class PresetSettings(Settings):
    preset: str | None = setting(
        None,
        Choice("Preset", PRESETS, optional=True),
        "Take the options not given from a preset. 'prediction' fits a deep network in a few "
        "seconds, by an approximate sampler. The rest are Vehtari and Lampinen's cases.",
    )


def preset_in(given: Mapping[str, Any]) -> Preset:
    return PRESETS.get(PresetSettings.picked_from(given).preset or "", NO_PRESET)


def with_preset(given: Mapping[str, Any], preset: Preset | None = None) -> dict[str, Any]:
    """Fill in the options for one run from `given["preset"]`. What is given takes precedence."""
    preset = preset or preset_in(given)
    prior = ModelSettings(given.get("prior", preset.priors[0])).prior
    residual = preset.residuals[0] if PRIOR_CARDS[prior].takes_residuals else "normal"
    own_widths = ModelSettings.fields()["widths"].checked(given.get("widths"))
    widths = {**preset.widths.get(prior, {}), **dict(own_widths)}
    defaults = {"prior": prior, "residual": residual, **preset.values(given.get("method"))}
    return {**defaults, **given, "widths": widths}
