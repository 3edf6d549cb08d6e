"""Models: data and settings turned into a target density, chains and predictions."""

from collections.abc import Callable

from priorscope._compatibility import why_not_prior, why_not_residual
from priorscope._data.dataset import Dataset
from priorscope._errors import PriorscopeError
from priorscope._models.base import Model
from priorscope._models.gaussian import GaussianNetwork
from priorscope._models.lee import LeeNetwork
from priorscope._models.process import GaussianProcess
from priorscope._models.reference import ReferenceNetwork
from priorscope._priors import PRIORS
from priorscope._priors.base import Family
from priorscope._settings.run import ModelSettings

_MODELS: dict[Family, Callable[[Dataset, ModelSettings], Model]] = {
    Family.DEFAULT: LeeNetwork,
    Family.REFERENCE: ReferenceNetwork,
    Family.GAUSSIAN: GaussianNetwork,
    Family.PROCESS: GaussianProcess,
}


def build_model(data: Dataset, settings: ModelSettings) -> Model:
    """Raises PriorscopeError if this prior cannot be used on these data."""
    model = new_model(data, settings)
    model.require_workable()
    return model


def new_model(data: Dataset, settings: ModelSettings) -> Model:
    """With only the quick checks made. Call its `require_workable` before sampling."""
    prior = settings.prior
    if (
        reason := data.shortfall
        or why_not_prior(prior, data)
        or why_not_residual(settings.residual, data, prior)
    ):
        raise PriorscopeError(reason)
    return _MODELS[PRIORS[prior].family](data, settings)
