"""Everything that a tab is set to, as one frozen value."""

from dataclasses import dataclass, field, replace
from typing import Any

from priorscope._fields import Field, Settings
from priorscope._presets import PRESETS
from priorscope._priors import PRIORS
from priorscope._settings import DataSettings, ModelSettings, SamplerSettings
from priorscope_dashboard._state.view_settings import TIED_TO_DATA, ViewSettings

_PARTS: dict[str, type[Settings]] = {
    "data": DataSettings,
    "model": ModelSettings,
    "sampler": SamplerSettings,
    "view": ViewSettings,
}
_OWNERS = {name: part for part, kind in _PARTS.items() for name in kind.fields()}
_OWN_FIELDS = {
    "priors": Field("Priors to compare", "Each one ticked gets its own chains and its own column."),
    "residuals": Field(
        "Residual models", "Each one ticked is tried with every prior that allows a choice."
    ),
    "prior_widths": Field("Widths of", "The prior whose widths the boxes below edit."),
}


@dataclass(frozen=True)
class PageSettings:
    """The defaults are Lee's Figure 4. `model` holds what all the models have in common."""

    data: DataSettings = field(default_factory=lambda: DataSettings(inputs=("sepal_length",)))
    priors: tuple[str, ...] = ("flat", "jeffreys")
    residuals: tuple[str, ...] = ("normal",)
    prior_widths: tuple[tuple[str, str, str], ...] = ()  # prior, slot, width
    model: ModelSettings = field(default_factory=ModelSettings)
    sampler: SamplerSettings = field(default_factory=SamplerSettings)
    view: ViewSettings = field(default_factory=ViewSettings)

    def __post_init__(self) -> None:
        for prior in {prior for prior, _, _ in self.prior_widths}:
            self._model(prior, "normal")  # refuses a bad width

    def _model(self, prior: str, residual: str) -> ModelSettings:
        widths = tuple(self.widths_of(prior).items())
        return replace(self.model, prior=prior, residual=residual, widths=widths).essential()

    def widths_of(self, prior: str) -> dict[str, str]:
        return {slot: text for owner, slot, text in self.prior_widths if owner == prior}

    def models(self, is_regression: bool) -> list[ModelSettings]:
        chosen = (is_regression and self.residuals) or ("normal",)
        return [
            self._model(prior, residual)
            for prior in self.priors
            for residual in (("normal",) if PRIORS[prior].is_truncated else chosen)
        ]

    @staticmethod
    def field_of(name: str) -> Field:
        return _OWN_FIELDS.get(name) or _PARTS[_OWNERS[name]].fields()[name]

    def get(self, name: str) -> Any:
        return getattr(self if name in _OWN_FIELDS else getattr(self, _OWNERS[name]), name)

    def changed(self, **values: Any) -> "PageSettings":
        """Set fields by their own names, whichever part they are in. Bad values raise."""
        lapsed = []
        if values.get("source", self.data.source) != self.data.source:
            lapsed = ["target", "inputs", "task", "groups", *TIED_TO_DATA]
        elif values.get("x_input", self.view.x_input) != self.view.x_input:
            lapsed = ["trace_at"]
        values = {name: getattr(_PARTS[_OWNERS[name]], name) for name in lapsed} | values
        changes: dict[str, Any] = {k: tuple(values.pop(k)) for k in _OWN_FIELDS if k in values}
        for part in _PARTS:
            own = {name: value for name, value in values.items() if _OWNERS[name] == part}
            changes[part] = replace(getattr(self, part), **own)
        return replace(self, **changes)

    def width_change(self, prior: str, slot: str, text: str) -> dict[str, Any]:
        """The change that sets one width. An empty text restores the prior's own."""
        others = [entry for entry in self.prior_widths if entry[:2] != (prior, slot)]
        is_default = text.strip() in ("", PRIORS[prior].widths[slot])
        return {
            "prior_widths": sorted(others + ([] if is_default else [(prior, slot, text.strip())]))
        }

    def preset_change(self, name: str) -> dict[str, Any]:
        preset = PRESETS[name]
        widths = [(prior, *pair) for prior, own in preset.widths.items() for pair in own.items()]
        return {
            "source": preset.source,
            "inputs": None,
            "priors": preset.priors,
            "residuals": preset.residuals,
            "prior_widths": sorted(widths),
            **preset.options,
            **(preset.appendix_sampler if self.sampler.method == "appendix" else {}),
        }
