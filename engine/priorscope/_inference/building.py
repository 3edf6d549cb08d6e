"""Make the model that some settings describe, for the method of inference that they name."""

from dataclasses import replace
from typing import cast

from priorscope._beliefs import BeliefError, Length, Size, read_belief, require_consistent
from priorscope._data import Dataset
from priorscope._errors import PriorscopeError, TooFewRows
from priorscope._inference.base import Inference
from priorscope._inference.gains import gains_for
from priorscope._posterior import Model
from priorscope._priors import PRIORS
from priorscope._settings import ModelSettings, SamplerSettings


def _method(settings: ModelSettings, sampler: str) -> type[Inference]:
    return cast(type[Inference], settings.method_under(sampler))


def refusal(data: Dataset, settings: ModelSettings, sampler: str = "tuned") -> str | None:
    """Why these settings make no sense for these data, and what to use instead."""
    return _method(settings, sampler).refusal(data, settings, sampler)


def _as_believed(data: Dataset, settings: ModelSettings) -> ModelSettings:
    """The settings with the gains that any size and length call for. Solving may take a second."""
    beliefs = [read_belief(text, data) for text in settings.beliefs]
    for belief in beliefs:
        if reason := PRIORS[settings.prior].belief_refusal(belief, data, settings):
            raise BeliefError.of(belief.text, reason)
    scales = [belief for belief in beliefs if isinstance(belief, Size | Length)]
    if not scales or settings.gains:
        return settings
    require_consistent(scales, data)
    return replace(settings, gains=gains_for(data, settings, scales))


def new_model(data: Dataset, settings: ModelSettings, sampler: str = "tuned") -> Model:
    """A model with only the quick checks made. Call its `require_workable` before using it."""
    method = _method(settings, sampler)
    if reason := method.refusal(data, settings, sampler):
        raise PriorscopeError(reason)
    if not (data.is_blank and method.uses_prior):  # on a canvas, a prior has a scale of its own
        data.require_rows()
        return method.compose(data, _as_believed(data, settings))
    points = len(data.train.merged()[0])
    needed = PRIORS[settings.prior].points_needed(data, settings)
    if settings.method.is_approximate:  # which has nothing to approximate on an empty canvas
        needed = max(needed, 1)
    if points < needed:
        raise TooFewRows(
            f"It needs {needed} points at different places, so add {needed - points} more."
            if needed > 1
            else "It needs a point, so add one."
        )
    if not points:  # this gives the prior, in which the canvas's corners have no say
        data = replace(data, train=data.outline)
        settings = replace(settings, data_weight=0)
    return method.compose(data, _as_believed(data, settings))


def new_inference(model: Model, sampler: SamplerSettings) -> Inference:
    """The model's method, for one run."""
    return _method(model.settings, sampler.method)(model, sampler)


def build_model(data: Dataset, settings: ModelSettings) -> Model:
    """Raises PriorscopeError if this prior cannot be used on these data."""
    model = new_model(data, settings)
    model.require_workable()
    return model
