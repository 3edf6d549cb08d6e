"""Compose a model from its settings, or say why that makes no sense."""

from priorscope._data import Dataset
from priorscope._errors import PriorscopeError
from priorscope._models.base import Model
from priorscope._models.network import NetworkModel
from priorscope._models.process import GaussianProcess
from priorscope._priors import WeightPrior
from priorscope._registry import PRIORS
from priorscope._settings import ModelSettings


def refusal(data: Dataset, settings: ModelSettings, sampler: str = "tuned") -> str | None:
    prior, residual = PRIORS[settings.prior], settings.residual
    return data.likelihood.refusal(data, residual) or prior.refusal(data, residual, sampler)


def new_model(data: Dataset, settings: ModelSettings, sampler: str = "tuned") -> Model:
    """With only the quick checks made. Call its `require_workable` before sampling."""
    if reason := data.shortfall or refusal(data, settings, sampler):
        raise PriorscopeError(reason)
    if issubclass(PRIORS[settings.prior], WeightPrior):
        return NetworkModel(data, settings)
    return GaussianProcess(data, settings)


def build_model(data: Dataset, settings: ModelSettings) -> Model:
    """Raises PriorscopeError if this prior cannot be used on these data."""
    model = new_model(data, settings)
    model.require_workable()
    return model
