"""The prior, the network and the residual model of a run."""

import dataclasses
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from priorscope._errors import PriorscopeError, so_many
from priorscope._registry import listed_in
from priorscope._settings.cards import METHOD_CARDS, PRIOR_CARDS, SAMPLER_CARDS, MethodCard
from priorscope._settings.fields import (
    Choice,
    Listed,
    NamedNumber,
    Number,
    Numbers,
    Settings,
    Statements,
    Switch,
    Texts,
    setting,
)
from priorscope._settings.residuals import DOF_GRID, RESIDUALS, TRANSFORMS
from priorscope._settings.widths import SLOTS, Gains, Width

MCMC = "mcmc"
MAXIMUM_LIKELIHOOD = "maximum-likelihood"
MOST_BELIEFS = 20
MOST_LAYERS = 6
_COVARIANCES = listed_in("_functions.process", "covariances")
_ABOUT_UNITS = ("layers", "activation", "biases", "independence_limit")


@dataclass(frozen=True)
class ModelSettings(Settings):
    prior: str = setting(
        "flat", Choice("Prior", PRIOR_CARDS), "The prior on the network's weights."
    )
    hidden: float = setting(
        2,
        Number("Hidden units", 0, 10_000, whole=True, may_be_infinite=True, is_specific=True),
        "Each unit adds one step to the curve, and 0 gives a linear model. Up to 100 can be "
        "fitted, or 20 within a bound. Infinitely many Gaussian ones are a Gaussian process.",
    )
    bound: float = setting(
        20.0,
        Number("Truncation bound", 1, 1000, is_specific=True),
        "No weight may be larger than this. Without a bound, Lee's priors give no proper "
        "posterior.",
    )
    layers: int = setting(
        1,
        Number("Hidden layers", 1, MOST_LAYERS, whole=True, is_specific=True),
        "Each has the same number of hidden units, and bends the curves of the one before it.",
    )
    independence_limit: float = setting(
        0.0,
        Number("Independence limit", 0, 0.25, is_specific=True),
        "Forbid hidden units that nearly repeat each other, by a lower limit on det(ΓᵀΓ/n). "
        "Zero switches it off.",
    )
    data_weight: float = setting(
        1.0,
        Number("Weight of the data", 0, 10),
        "How much the data count, as a power of the likelihood: 0 gives the prior, and 1 the "
        "usual posterior.",
    )
    residual: str = setting(
        "normal", Choice("Residual model", RESIDUALS), "How observations scatter about the curve."
    )
    widths: tuple[tuple[str, str], ...] = setting(
        (),
        Texts("Widths", unset="the prior's own"),
        "The prior's scales, which say how large the weights are expected to be. Each is written "
        f"[x]scale[:ν[:ν]], for any of: {', '.join(SLOTS)}.",
    )
    group_dof: float = setting(
        4.0,
        Number("Groups' ν", 0.1, 10_000, is_specific=True),
        "The higher it is, the more alike the groups' noise levels are.",
    )
    dof_grid: tuple[float, ...] = setting(
        DOF_GRID,
        Numbers("Grid of ν", 0.5, 1000, is_specific=True),
        "The degrees of freedom ν that Student-t noise may have, each equally likely.",
    )
    integration_points: int = setting(
        256,
        Number("Integration points", 64, 65_536, whole=True, is_specific=True),
        "For the reference prior's integrals. Four times as many about halve their error.",
    )
    activation: str | None = setting(
        None,
        Choice(
            "Activation",
            listed_in("_functions.network", "activations").keys(),
            optional=True,
            unset="logistic within a bound, and otherwise tanh",
            is_specific=True,
        ),
        "The shape of the bend that each hidden unit makes.",
    )
    biases: bool = setting(
        True,
        Switch("Biases", is_specific=True),
        "Without them, one input and one hidden unit leave just two weights, whose whole posterior "
        "the Sampler view can show.",
    )
    weight_dof: float = setting(
        3.0,
        Number("Weights' ν", 0.5, 1000, is_specific=True),
        "The Student-t prior's degrees of freedom. At 1 it is Cauchy, and higher ones near the "
        "Gaussian.",
    )
    transform: str = setting(
        "none",
        Choice("Transform", TRANSFORMS),
        "Fit a positive target's logarithm. Predictions and densities stay in the data's units.",
    )
    shared_sigma: bool = setting(
        False,
        Switch("One σ for all targets"),
        "Several targets share one noise level on the fitted scale, as the Jeffreys priors and the "
        "presets have it. Otherwise each has its own.",
    )
    covariance: str = setting(
        "squared-exponential",
        Choice("Covariance", _COVARIANCES.keys(), is_specific=True),
        "Of the Gaussian process. Matérn's give rougher curves, and matern12 the roughest.",
    )
    period: tuple[tuple[str, float], ...] = setting(
        (),
        Listed("Period", NamedNumber("A period", 1e-100, needs_name=False), 100, is_specific=True),
        "For the periodic covariance, in each input's own units or in days, as NAME=VALUE. A lone "
        "input needs no name.",
    )
    inference: str | None = setting(
        None,
        Choice("Method of inference", METHOD_CARDS.keys(), optional=True, unset="the prior's own"),
        "Only mcmc draws from the posterior itself. Maximum likelihood takes no prior, and the "
        "others are approximations.",
    )
    members: int = setting(
        8,
        Number("Members", 2, 64, whole=True, is_specific=True),
        "How many networks a deep ensemble has.",
    )
    dropout_rate: float = setting(
        0.1,
        Number("Dropout rate", 0.001, 0.9, is_specific=True),
        "The chance that dropout leaves out each hidden unit.",
    )
    beliefs: tuple[str, ...] = setting(
        (),
        Statements("Beliefs", MOST_BELIEFS),
        "What you know of the curve, in the data's units, such as 'increasing in age', 'above 0' "
        "or 'age=60: 0.1 to 0.3'.",
    )
    # Solved from any beliefs about size and length, and so no part of what identifies a model.
    gains: Gains | None = dataclasses.field(default=None, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        for slot, text in self.widths:
            PRIOR_CARDS[self.prior].require_suitable_width(slot, text)

    def __reduce__(self) -> tuple[Any, ...]:
        """A user's own prior goes along to other processes, where unpickling defines it."""
        return _restored, (PRIOR_CARDS[self.prior].definition, vars(self))

    @property
    def is_infinite(self) -> bool:
        return self.hidden == math.inf

    @property
    def depth(self) -> int:
        """Its hidden layers, or 1 if it has none."""
        return self.layers if self.uses("layers") else 1

    @property
    def has_biases(self) -> bool:
        return self.biases or not self.uses("biases")

    @property
    def size_in_words(self) -> str:
        """Such as "2 layers of 8 hidden units"."""
        units = (
            "infinitely many hidden units"
            if self.is_infinite
            else so_many(self.hidden, "hidden unit")
        )
        return f"{self.layers} layers of {units}" if self.depth > 1 else units

    @property
    def slots(self) -> list[str]:
        """Those of its prior's widths that have any weights to govern, or that need none."""
        absent = ["hidden_weights"] if self.depth == 1 else []
        if self.uses("hidden") and self.hidden == 0:
            absent += ["hidden_biases", "output_weights"]
        if not self.has_biases:
            absent += ["hidden_biases", "output_biases"]
        return [slot for slot in PRIOR_CARDS[self.prior].widths if slot not in absent]

    @property
    def method_name(self) -> str:
        """That of its method of inference."""
        return self.inference or PRIOR_CARDS[self.prior].usual_inference

    @property
    def method(self) -> type[MethodCard]:
        return METHOD_CARDS[self.method_name]

    @property
    def shares_sigma(self) -> bool:
        """Whether several targets have one σ between them."""
        return self.shared_sigma or PRIOR_CARDS[self.prior].shares_sigma

    def width(self, slot: str) -> Width:
        text = dict(self.widths).get(slot, PRIOR_CARDS[self.prior].widths[slot])
        width = Width.parse(text, slot)
        return dataclasses.replace(width, width=width.width * self.gain(slot))

    def gain(self, slot: str) -> float:
        """The factor by which beliefs about size and length multiply a slot's weights."""
        if self.gains is None:
            return 1.0
        if self.uses("hidden") and self.hidden == 0:
            return self.gains.height if slot == "input_weights" else 1.0
        if slot in ("input_weights", "hidden_biases", "hidden_weights", "relevance"):
            return self.gains.steepness
        return self.gains.height if slot in ("output_weights", "scale") else 1.0

    def uses(self, name: str) -> bool:
        """Whether a setting makes any difference to this model."""
        if name in _ABOUT_UNITS and self.hidden == 0:
            return False
        if name == "period" and self.uses("covariance"):
            return bool(_COVARIANCES[self.covariance].is_periodic)
        if not self.method.uses_prior and (name == "prior" or self.fields()[name].is_specific):
            return name in ("hidden", "layers", "activation", "biases")
        used = (*PRIOR_CARDS[self.prior].settings_used, *RESIDUALS[self.residual].settings_used)
        return name in (*used, *self.method.settings_used) or not self.fields()[name].is_specific

    @property
    def without_beliefs(self) -> "ModelSettings":
        return dataclasses.replace(self, beliefs=(), gains=None)

    @property
    def by_mcmc(self) -> "ModelSettings":
        """The same model under its prior's own method, which is MCMC for all but MacKay's."""
        return dataclasses.replace(self, inference=None).essential()

    @property
    def without_data(self) -> "ModelSettings":
        """Its prior, which no method needs to approximate."""
        model = self if self.inference is None else self.by_mcmc
        return dataclasses.replace(model, data_weight=0)

    @property
    def plain(self) -> "ModelSettings | None":
        """The model whose posterior says whether the data conflict with this one's beliefs.

        There is none without beliefs, or without data. A band that is too narrow would find
        conflicts everywhere, so MCMC stands in for such a method.
        """
        if not (self.beliefs and self.data_weight):
            return None
        return (self if self.method.has_sound_bands else self.by_mcmc).without_beliefs

    def method_under(self, sampler: str) -> type[MethodCard]:
        """Its method, unless the sampler has chains of its own kind, which need data to fit."""
        own: type[MethodCard] | None = SAMPLER_CARDS[sampler].method
        runs_chains = self.method_name == MCMC and self.data_weight > 0
        return own if own and runs_chains else self.method

    def essential(self) -> "ModelSettings":
        """The same model with the settings that it ignores at their defaults."""
        used = {name: getattr(self, name) for name in self.fields() if self.uses(name)}
        if self.depth == 1:
            used["widths"] = [width for width in self.widths if width[0] != "hidden_weights"]
        if self.inference == PRIOR_CARDS[self.prior].usual_inference:
            used["inference"] = None
        return self.picked_from(used)

    @property
    def title(self) -> str:
        prior = PRIOR_CARDS[self.prior]
        residual = RESIDUALS[self.residual]
        parts = [prior.title] if self.method.uses_prior else []
        if self.method_name != prior.usual_inference:
            parts.insert(0, self.method.label())
        if self.residual != "normal":
            parts.append(prior.residual_titles.get(self.residual, residual.title))
        return ", ".join([*parts, "log target"] if self.transform == "log" else parts)

    def describe(self) -> str:
        """The title, the network's size and bound, and whatever else is not at its default."""
        parts = [self.title]
        for name, field in self.fields().items():
            value = getattr(self, name)
            is_notable = name in ("hidden", "bound") or value != getattr(ModelSettings, name)
            if isinstance(field, Number) and self.uses(name) and is_notable:
                parts.append(f"{field.label[0].lower()}{field.label[1:]} {value:g}")
        if self.activation and self.uses("activation"):
            parts.append(f"activation {self.activation}")
        if not self.has_biases:
            parts.append("no biases")
        if self.covariance != ModelSettings.covariance and self.uses("covariance"):
            parts.append(f"covariance {self.covariance}")
        if self.uses("period"):
            parts += [f"period {value:g}{name and f' in {name}'}" for name, value in self.period]
        return ", ".join(parts + [f"{slot.replace('_', ' ')} {text}" for slot, text in self.widths])


def implied_prior(given: Mapping[str, Any]) -> str | None:
    """The prior that some settings call for, if they are given without one."""
    return "gp" if given.get("covariance") or given.get("period") else None


def require_covariance_used(given: Mapping[str, Any], models: Iterable[ModelSettings]) -> None:
    if implied_prior(given) and not any(model.uses("covariance") for model in models):
        raise PriorscopeError(
            "A covariance and a period are for the Gaussian process. Use the prior gp, or leave "
            "them out."
        )


def _restored(_definition: object, values: dict[str, Any]) -> ModelSettings:
    return ModelSettings(**values)


def maximum_likelihood_of(
    hidden: float, activation: str | None = None, layers: int = 1, biases: bool = True
) -> ModelSettings:
    network = {"hidden": hidden, "layers": layers, "activation": activation, "biases": biases}
    return ModelSettings.picked_from(network | {"inference": MAXIMUM_LIKELIHOOD})
