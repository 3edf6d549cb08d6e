"""Compose a function, a prior and a likelihood from their settings, or say why that cannot be."""

from dataclasses import replace

from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, TooWide
from priorscope._posterior.base import Model
from priorscope._posterior.infinite import InfiniteNetwork
from priorscope._posterior.linearised import LinearisedNetwork, LinearisedVaryingNoise
from priorscope._posterior.network import NetworkModel
from priorscope._posterior.process import GaussianProcess
from priorscope._posterior.sampled_process import SampledProcess
from priorscope._posterior.varying_noise import VaryingNoiseModel
from priorscope._posterior.wide import WideNetwork
from priorscope._priors import PRIORS, WeightPrior
from priorscope._settings import RESIDUALS, ModelSettings


def bias_refusal(data: Dataset, settings: ModelSettings, sampler: str = "tuned") -> str | None:
    """A network without biases is there to have a posterior that fits in a plane."""
    if settings.has_biases:
        return None
    prior = PRIORS[settings.prior]
    is_single = len(data.input_names) == len(data.distinct_outputs) == 1
    if not (
        is_single and settings.hidden == settings.layers == 1 and settings.residual == "normal"
    ):
        return (
            "A network without biases has just two weights. It takes one input, one hidden unit, "
            "one target or two classes, and the default noise. Use those, or switch biases on."
        )
    if not prior.may_lack_biases:
        return (
            f"{prior.named()} needs the biases. Switch them on, or use the flat or Gaussian prior."
        )
    if sampler in ("appendix", "microcanonical"):
        return "This sampler needs the biases. Switch them on, or use the tuned sampler."
    return None


def model_refusal(data: Dataset, settings: ModelSettings, sampler: str = "tuned") -> str | None:
    prior = PRIORS[settings.prior]
    if reason := data.likelihood.refusal(data, settings) or prior.refusal(data, settings, sampler):
        return reason
    if reason := bias_refusal(data, settings, sampler):
        return reason
    is_wide = settings.uses("hidden") and settings.hidden > prior.most_hidden
    if is_wide and RESIDUALS[settings.residual].varies:
        return f"Varying noise is for networks of up to {prior.most_hidden} units. Use fewer."
    return None


def linearised_model(data: Dataset, settings: ModelSettings) -> LinearisedNetwork:
    exact_model(data, replace(settings, data_weight=1.0))  # to refuse one that is too wide
    varies = RESIDUALS[settings.residual].varies
    return (LinearisedVaryingNoise if varies else LinearisedNetwork)(data, settings)


def exact_model(data: Dataset, settings: ModelSettings) -> Model:
    """The posterior that the settings describe, with no approximation built in."""
    prior = PRIORS[settings.prior]
    if not issubclass(prior, WeightPrior):
        if not data.likelihood.has_residuals:
            return SampledProcess(data, settings)
        integrated = GaussianProcess(data, settings)
        return SampledProcess(data, settings) if integrated.terms else integrated
    if settings.is_infinite:
        return InfiniteNetwork(data, settings)
    varies = RESIDUALS[settings.residual].varies
    model = (VaryingNoiseModel if varies else NetworkModel)(data, settings)
    if settings.hidden > prior.most_hidden:
        limit = f"{prior.most_hidden} hidden units"
    elif model.layout.size > prior.most_weights:
        limit = f"{prior.most_weights:,} weights, and this network has {model.layout.size:,}"
    else:
        return model
    if varies:
        raise PriorscopeError(f"Varying noise takes at most {limit}. Use fewer hidden units.")
    if settings.data_weight > 0:
        raise TooWide(
            f"A posterior takes at most {limit}. With more, the prior alone can be drawn: see the "
            "Prior view, or give the data a weight of 0."
        )
    return WideNetwork(model)
