"""Compose a model from its settings, or say why that makes no sense."""

from dataclasses import replace

from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, TooFewRows
from priorscope._models.base import Model
from priorscope._models.network import NetworkModel
from priorscope._models.process import GaussianProcess
from priorscope._models.varying_noise import VaryingNoiseModel
from priorscope._priors import WeightPrior
from priorscope._registry import PRIORS
from priorscope._settings import RESIDUALS, ModelSettings


def refusal(data: Dataset, settings: ModelSettings, sampler: str = "tuned") -> str | None:
    prior, residual = PRIORS[settings.prior], settings.residual
    return data.likelihood.refusal(data, residual) or prior.refusal(data, residual, sampler)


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
    if RESIDUALS[settings.residual].varies:
        return VaryingNoiseModel(data, settings)
    if issubclass(prior, WeightPrior):
        return NetworkModel(data, settings)
    return GaussianProcess(data, settings)


def build_model(data: Dataset, settings: ModelSettings) -> Model:
    """Raises PriorscopeError if this prior cannot be used on these data."""
    model = new_model(data, settings)
    model.require_workable()
    return model
