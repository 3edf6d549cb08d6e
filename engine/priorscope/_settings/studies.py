"""How models are compared, and the papers reproduced."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from priorscope._errors import PriorscopeError
from priorscope._registry import listed_in
from priorscope._settings.cards import PRIOR_CARDS
from priorscope._settings.fields import Choice, Listed, Number, Settings, Switch, Text, setting
from priorscope._settings.model import MCMC, ModelSettings
from priorscope._settings.plots import PlotSettings
from priorscope._settings.sampler import SamplerSettings
from priorscope._settings.sweeps import Sweeps

LOG_DENSITY = "log-density"
CV_METHODS = {"loo": "Leave-one-out", "kfold": "k-fold", "test": "Test rows"}
MOST_MODELS = 60
AVERAGE = Choice("Average", ("stacking", "evidence"), help="How models are weighted.")


@dataclass(frozen=True)
class ComparisonSettings(Settings):
    cv: str = setting(
        "loo",
        Choice("Cross-validation", CV_METHODS),
        "How each row is predicted without its own outcome. Leave-one-out reweights the draws at "
        "hand, k-fold fits again, and test rows were held out from the start.",
    )
    folds: int = setting(
        10, Number("Folds", 2, 100, whole=True), "For k-fold. Every model gets the same folds."
    )
    utility: str = setting(
        LOG_DENSITY,
        Choice("Score", listed_in("_likelihoods", "utilities")),
        "What the plots measure. The verdict rests on log density.",
    )
    evidence: bool = setting(
        False, Switch("Evidence"), "Also estimate each model's evidence, and give BIC and NIC."
    )


@dataclass(frozen=True)
class EvidenceSettings(Settings):
    effort: float = setting(
        1.0,
        Number("Effort", 0.1, 1000),
        "For the evidence. Four times as much about halves its error.",
    )


def _several(name: str, label: str) -> Listed:
    return Listed(label, ModelSettings.fields()[name], MOST_MODELS)


@dataclass(frozen=True)
class GridSettings(Settings):
    """Every combination of the lists is tried."""

    priors: tuple[str, ...] = setting(
        ("flat", "jeffreys"),
        _several("prior", "Priors"),
        "The priors to compare. With layers or an approximation, the default is the default "
        "model, with its units, noise and transform.",
    )
    residuals: tuple[str, ...] = setting(
        ("normal",),
        _several("residual", "Residual models"),
        "Each is tried with every prior that allows a choice.",
    )
    hidden: tuple[float, ...] = setting(
        (ModelSettings.hidden,),
        _several("hidden", "Hidden units"),
        "Several numbers of units make a sweep, in which 0 is the linear baseline.",
    )
    layers: tuple[int, ...] = setting(
        (ModelSettings.layers,),
        _several("layers", "Hidden layers"),
        "Several numbers of layers make a sweep.",
    )
    bound: tuple[float, ...] = setting(
        (ModelSettings.bound,),
        _several("bound", "Bounds"),
        "Several truncation bounds make a sweep.",
    )
    activation: tuple[str | None, ...] = setting(
        (None,),
        replace(_several("activation", "Activations"), unset="each prior's own"),
        "Each is tried with every prior that has hidden units.",
    )
    covariance: tuple[str, ...] = setting(
        (ModelSettings.covariance,),
        _several("covariance", "Covariances"),
        "Each is tried with the Gaussian process.",
    )
    transform: tuple[str, ...] = setting(
        ("none",),
        _several("transform", "Transforms"),
        "Give both to rank a fit of a positive target's logarithm against the plain one.",
    )
    inference: tuple[str | None, ...] = setting(
        (None,),
        replace(_several("inference", "Methods of inference"), unset="each prior's own"),
        "Each is tried with every prior but MacKay's. Beside mcmc, an approximation gets its gap.",
    )
    sweep: tuple[tuple[str, tuple[float, ...]], ...] = setting(
        (), Sweeps("Sweep"), "Try each of these values of another setting, or of a prior's scale."
    )
    follow: str | None = PlotSettings.same_as("follow")
    across: str | None = setting(
        None,
        Text("Across", unset="the first numeric input"),
        "The input along which curves are compared.",
    )
    held: tuple[tuple[str, float | str], ...] = setting(
        (),
        replace(PlotSettings.fields()["held"], unset="their medians"),
        "The other inputs' values along those curves, each as NAME=VALUE or NAME=LEVEL.",
    )
    beyond: float = PlotSettings.same_as("beyond")
    against: str | None = setting(
        None,
        Text("Differences from", unset="the first"),
        "The model whose curve is subtracted from the others'.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, values in vars(self).items():
            if values == () and name not in ("sweep", "held"):
                raise PriorscopeError(f"The list of {name} is empty. Give at least one.")


def model_grid(
    common: ModelSettings,
    priors: Sequence[str],
    residuals: Sequence[str],
    transforms: Sequence[str],
    widths_of: Callable[[str], Mapping[str, str]],
    methods: Sequence[str | None] = (None,),
) -> list[ModelSettings]:
    """Each prior with its own widths, and each residual model and method that it has a use for."""
    return [
        common.with_values(
            {
                "prior": prior,
                "residual": residual,
                "transform": transform,
                "widths": widths_of(prior),
                "inference": None if method == MCMC else method,
            }
        )
        for prior in priors
        for residual in (residuals if PRIOR_CARDS[prior].takes_residuals else ["normal"])
        for transform in transforms
        for method in (methods if PRIOR_CARDS[prior].usual_inference == MCMC else [None])
    ]


@dataclass(frozen=True)
class ReproductionSettings(Settings):
    repeats: int | None = setting(
        None,
        Number("Repeats", 2, 1000, whole=True, optional=True, unset="the study's own"),
        "Simulated data sets, splits or folds.",
    )
    seed: int = SamplerSettings.same_as("seed")
    max_iterations: int | None = SamplerSettings.same_as("max_iterations")
