"""Turn the page to a network of just two weights, or back to one with biases."""

from priorscope._data import Dataset
from priorscope._priors import PRIORS
from priorscope._settings import SamplerSettings
from priorscope_dashboard._session.settings import PageSettings

_SOURCE = "two-clusters"
_BOUND = 5.0  # within which the ridges are wide enough to see


def with_two_weights_switched(settings: PageSettings, data: Dataset) -> PageSettings:
    """It keeps the data, the priors and the sampler wherever such a network can take them."""
    if not settings.model.biases:
        return settings.changed(biases=True)
    if not len(data.input_names) == len(data.distinct_outputs) == 1:
        settings = settings.changed(source=_SOURCE)
    priors = tuple(name for name in settings.priors if PRIORS[name].may_lack_biases)
    if settings.sampler.method in ("appendix", "microcanonical"):
        settings = settings.changed(method=SamplerSettings.method)
    return settings.changed(
        priors=priors or ("flat",),
        residuals=("normal",),
        hidden=1,
        layers=1,
        activation="tanh",
        biases=False,
        bound=min(settings.model.bound, _BOUND),
        x_weight=None,
        y_weight=None,
        chain_step=None,
    )
