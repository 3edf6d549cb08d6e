"""Compose a model from its settings, or say why that makes no sense."""

from collections.abc import Callable
from dataclasses import replace

from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, TooFewRows, TooWide
from priorscope._models.approximation import LaplaceApproximation
from priorscope._models.base import Model
from priorscope._models.class_process import ClassProcess
from priorscope._models.infinite import InfiniteNetwork
from priorscope._models.network import NetworkModel
from priorscope._models.process import GaussianProcess
from priorscope._models.varying_noise import VaryingNoiseModel
from priorscope._models.wide import WideNetwork
from priorscope._priors import WeightPrior
from priorscope._registry import PRIORS
from priorscope._settings import RESIDUALS, ModelSettings


def refusal(data: Dataset, settings: ModelSettings, sampler: str = "tuned") -> str | None:
    prior = PRIORS[settings.prior]
    if reason := data.likelihood.refusal(data, settings) or prior.refusal(data, settings, sampler):
        return reason
    is_wide = settings.uses("hidden") and settings.hidden > prior.most_hidden
    if is_wide and RESIDUALS[settings.residual].varies:
        return f"Varying noise is for networks of up to {prior.most_hidden} units. Use fewer."
    return None


def new_model(data: Dataset, settings: ModelSettings, sampler: str = "tuned") -> Model:
    """With only the quick checks made. Call its `require_workable` before sampling."""
    prior = PRIORS[settings.prior]
    if reason := refusal(data, settings, sampler):
        raise PriorscopeError(reason)
    if not data.is_blank:  # a canvas has a scale of its own
        data.require_rows()
    elif (needed := prior.points_needed(data, settings)) > (had := len(data.train.merged()[0])):
        raise TooFewRows(
            f"It needs {needed} points at different places, so add {needed - had} more."
        )
    elif not had:  # this gives the prior, in which the canvas's corners have no say
        data, settings = replace(data, train=data.outline), replace(settings, data_weight=0)
    return _kind_of_model(data, settings)(data, settings)


def _kind_of_model(
    data: Dataset, settings: ModelSettings
) -> Callable[[Dataset, ModelSettings], Model]:
    prior = PRIORS[settings.prior]
    if not issubclass(prior, WeightPrior):
        return ClassProcess if data.likelihood.is_categorical else GaussianProcess
    if settings.is_infinite:
        return InfiniteNetwork
    if settings.hidden > prior.most_hidden:
        if settings.data_weight > 0:
            raise TooWide(
                f"A posterior takes at most {prior.most_hidden} hidden units. With more, the prior "
                "alone can be drawn: see the Prior view, or give the data a weight of 0."
            )
        return WideNetwork
    if prior.is_approximate:
        return LaplaceApproximation
    return VaryingNoiseModel if RESIDUALS[settings.residual].varies else NetworkModel


def build_model(data: Dataset, settings: ModelSettings) -> Model:
    """Raises PriorscopeError if this prior cannot be used on these data."""
    model = new_model(data, settings)
    model.require_workable()
    return model
