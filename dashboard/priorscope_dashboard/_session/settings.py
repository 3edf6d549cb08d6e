"""Everything that a tab is set to, as one frozen value."""

from dataclasses import dataclass, field, replace
from typing import Any

from priorscope._data import Dataset
from priorscope._errors import PriorscopeError
from priorscope._priors import PRIORS
from priorscope._settings import (
    MANY_CHAINS,
    MAXIMUM_LIKELIHOOD,
    MCMC,
    METHOD_CARDS,
    MOST_BELIEFS,
    MOST_MODELS,
    PRESETS,
    RESIDUALS,
    TRANSFORMS,
    Choice,
    ComparisonSettings,
    DataSettings,
    Field,
    Listed,
    ModelSettings,
    SamplerSettings,
    Settings,
    Statements,
    Text,
    model_grid,
)
from priorscope_dashboard._session.canvases import OPENING_PRIORS, canvas_changes
from priorscope_dashboard._session.pins import Pin
from priorscope_dashboard._session.view_settings import TIED_TO_DATA, ViewSettings

_PARTS: dict[str, type[Settings]] = {
    "data": DataSettings,
    "model": ModelSettings,
    "sampler": SamplerSettings,
    "comparison": ComparisonSettings,
    "view": ViewSettings,
}
_OWNERS = {name: part for part, kind in _PARTS.items() for name in kind.fields()}
# Maximum likelihood has a switch of its own, since it goes with no prior.
TICKED_METHODS = tuple(name for name in METHOD_CARDS if name != MAXIMUM_LIKELIHOOD)
_OWN_FIELDS = {
    "priors": Listed(
        "Priors",
        Choice("Prior", PRIORS),
        MOST_MODELS,
        help="Each one ticked gets its own chains and its own column.",
    ),
    "methods": Listed(
        "Methods",
        Choice("Method of inference", TICKED_METHODS),
        len(TICKED_METHODS),
        help="MCMC, or approximations to it. Each one ticked gets a column for every prior.",
    ),
    "residuals": Listed(
        "Noise models",
        Choice("Residual model", RESIDUALS),
        len(RESIDUALS),
        help="Each one ticked is tried with every prior that allows a choice.",
    ),
    "transforms": Listed(
        "Fit the target",
        ModelSettings.fields()["transform"],
        len(TRANSFORMS),
        help="Tick both to rank them. Predictions and densities stay in the data's units.",
    ),
    "prior_widths": Listed(
        "Prior scales",
        Listed("A scale", Text("A scale"), 3),
        100,
        help="Each prior's own scales, where they are not its defaults.",
    ),
    "beliefs_off": Statements(
        "Beliefs switched off", MOST_BELIEFS, help="Those of the beliefs that no model is given."
    ),
}
SET_FOR_EACH_MODEL = ("prior", "residual", "transform", "widths", "inference")
# In an order in which they can be applied one by one.
NAMES = tuple(
    dict.fromkeys(
        name for name in ("source", *_OWN_FIELDS, *_OWNERS) if name not in SET_FOR_EACH_MODEL
    )
)
_TIED_TO_SOURCE = [
    name for name in DataSettings.fields() if name not in ("standardize", "replicate")
]
_BEFORE_MANY_CHAINS = ("chains_before", "warmup_before")


@dataclass(frozen=True)
class PageSettings:
    """The defaults are Lee's Figure 4. Links leave them out, so none of them may ever change.

    `model` holds what all the models have in common.
    """

    data: DataSettings = field(default_factory=lambda: DataSettings(inputs=("sepal_length",)))
    priors: tuple[str, ...] = OPENING_PRIORS
    methods: tuple[str, ...] = (MCMC,)
    residuals: tuple[str, ...] = ("normal",)
    transforms: tuple[str, ...] = ("none",)
    prior_widths: tuple[tuple[str, str, str], ...] = ()  # prior, slot, width
    beliefs_off: tuple[str, ...] = ()
    model: ModelSettings = field(default_factory=ModelSettings)
    sampler: SamplerSettings = field(default_factory=SamplerSettings)
    comparison: ComparisonSettings = field(default_factory=ComparisonSettings)
    view: ViewSettings = field(default_factory=ViewSettings)
    pins: tuple[Pin, ...] = ()

    def __post_init__(self) -> None:
        for name, own in _OWN_FIELDS.items():
            object.__setattr__(self, name, tuple(dict.fromkeys(own.checked(getattr(self, name)))))
        if any(len(entry) != 3 or None in entry for entry in self.prior_widths):
            raise PriorscopeError(
                "A scale is given as a prior, a kind of weight and the scale itself."
            )
        for prior, slot, text in self.prior_widths:
            ModelSettings(prior, widths=((slot, text),))  # refuses a bad width

    @property
    def stated(self) -> dict[str, bool]:
        """Each belief, and whether it is switched on."""
        return {text: text not in self.beliefs_off for text in self.model.beliefs}

    def widths_of(self, prior: str) -> dict[str, str]:
        return {slot: text for owner, slot, text in self.prior_widths if owner == prior}

    def width(self, prior: str, slot: str) -> str:
        return self.widths_of(prior).get(slot) or PRIORS[prior].widths[slot]

    def models(self, data: Dataset) -> list[ModelSettings]:
        """Residual models and transforms that are for other tasks are passed over."""
        residuals = [name for name in self.residuals if name in data.likelihood.residuals]
        transforms = [name for name in self.transforms if name in data.likelihood.transforms]
        beliefs = tuple(text for text, is_on in self.stated.items() if is_on)
        common = replace(self.model, beliefs=beliefs)
        lists = self.priors, residuals or ["normal"], transforms or ["none"]
        methods = [name for name in TICKED_METHODS if name in self.methods]
        grid = model_grid(common, *lists, self.widths_of, methods)
        return [model.essential() for model in grid]

    def ticks_for(self, model: ModelSettings) -> dict[str, Any]:
        """With these, and the settings that all models share, a tick on its prior gives a model."""
        others = [entry for entry in self.prior_widths if entry[0] != model.prior]
        return {
            "methods": (model.inference if model.inference in TICKED_METHODS else MCMC,),
            "residuals": (model.residual,),
            "transforms": (model.transform,),
            "prior_widths": sorted([*others, *((model.prior, *width) for width in model.widths)]),
        }

    @staticmethod
    def field_of(name: str) -> Field:
        return _OWN_FIELDS.get(name) or _PARTS[_OWNERS[name]].fields()[name]

    @staticmethod
    def default_of(name: str) -> Any:
        return getattr(PageSettings if name in _OWN_FIELDS else _PARTS[_OWNERS[name]], name)

    def get(self, name: str) -> Any:
        return getattr(self if name in _OWN_FIELDS else getattr(self, _OWNERS[name]), name)

    def changed(self, **values: Any) -> "PageSettings":
        """Set fields by their own names, whichever part they are in. Bad values raise."""

        def changes_any(*names: str) -> bool:
            return any(
                name in values and self.field_of(name).checked(values[name]) != self.get(name)
                for name in names
            )

        lapsed = ["started"]
        if changes_any("chains"):
            lapsed += _BEFORE_MANY_CHAINS
        elif self.view.chains_before and changes_any("source", "target"):
            lapsed += _BEFORE_MANY_CHAINS
            warmup = self.view.warmup_before if self.sampler.warmup is None else self.sampler.warmup
            values = {"chains": self.view.chains_before, "warmup": warmup} | values
        if changes_any("source"):
            sources = self.data.source, values["source"]
            values = canvas_changes(*sources, self.priors, self.model) | values
            lapsed += [*_TIED_TO_SOURCE, *TIED_TO_DATA, "utility", "period"]
            lapsed += ["cv"] if self.comparison.cv == "test" else []
        elif changes_any("x_input"):
            lapsed += ["trace_at", "pair_at"]
        if changes_any("source", "target"):  # a preset's choice must not pass to other targets
            lapsed += ["shared_sigma"]
        if values.get("edit"):  # a click can do only one thing
            lapsed += ["drawing"]
        lapsed += ["sweep_values"] if changes_any("swept") else []
        if (
            self.data.added
            and changes_any("target", "inputs", "task", "gaps", "exposure")
            and not ("added" in values or "added" in lapsed)
        ):
            raise PriorscopeError(
                "The points that you added belong to the present columns. Restore the data first."
            )
        values = {name: self.default_of(name) for name in lapsed} | values
        changes: dict[str, Any] = {k: values.pop(k) for k in (*_OWN_FIELDS, "pins") if k in values}
        for part in _PARTS:
            own = {name: value for name, value in values.items() if _OWNERS[name] == part}
            changes[part] = replace(getattr(self, part), **own)
        return replace(self, **changes)

    @property
    def sources(self) -> list[str]:
        """The data set in sight, and those of the pins."""
        return list(dict.fromkeys([self.data.source, *(pin.data.source for pin in self.pins)]))

    def with_source_renamed(self, old: str, new: str) -> "PageSettings":
        def renamed(data: DataSettings) -> DataSettings:
            return replace(data, source=new) if data.source == old else data

        pins = tuple(replace(pin, data=renamed(pin.data)) for pin in self.pins)
        return replace(self, data=renamed(self.data), pins=pins)

    def width_change(self, prior: str, slot: str, text: str) -> dict[str, Any]:
        """The change that sets one width. An empty text restores the prior's own."""
        others = [entry for entry in self.prior_widths if entry[:2] != (prior, slot)]
        is_default = text.strip() in ("", PRIORS[prior].widths[slot])
        return {
            "prior_widths": sorted(others + ([] if is_default else [(prior, slot, text.strip())]))
        }

    def many_chains_change(self) -> dict[str, Any]:
        """The change that a card offers. It lasts until the data set or the target changes."""
        if self.sampler.chains == MANY_CHAINS:
            return {}
        before = {"chains_before": self.sampler.chains, "warmup_before": self.sampler.warmup}
        return {"chains": MANY_CHAINS, "warmup": None, **before}

    def preset_change(self, name: str) -> dict[str, Any]:
        preset = PRESETS[name]
        return {
            "source": preset.source,
            "inputs": None,
            "priors": preset.priors,
            "methods": (MCMC,),
            "residuals": preset.residuals,
            "prior_widths": preset.listed_widths,
            **preset.values(self.sampler.method),
        }
