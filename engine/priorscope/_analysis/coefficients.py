"""The intercept and slopes of a model with no hidden units, in the data's own units."""

from dataclasses import dataclass

import numpy as np

from priorscope._analysis.bands import Band, summarise
from priorscope._arrays import Floats
from priorscope._errors import PriorscopeError
from priorscope._posterior import Predictor
from priorscope._settings import ModelSettings

INTERCEPT = "(intercept)"


def is_linear(settings: ModelSettings) -> bool:
    return settings.uses("hidden") and settings.hidden == 0


@dataclass(frozen=True, eq=False)
class Coefficients:
    """The posterior of a linear model's terms. The intercept comes first."""

    terms: tuple[str, ...]
    subjects: dict[int, str]  # by class or target: what the terms add up to, such as "log visits"
    summary: Band  # (terms, subjects). A point estimate's lower and upper are NaN.

    @classmethod
    def of(cls, model: Predictor, draws: Floats, level: float) -> "Coefficients":
        layer = model.first_layer(draws) if is_linear(model.settings) else None
        if layer is None:
            raise PriorscopeError(
                "Only a linear model has coefficients. Fit with 0 hidden units, or look at the "
                "effects."
            )
        predictors = model.likelihood.linear_predictors()
        mixtures = np.array([mixture for _, mixture in predictors.values()])
        # A prior may fix the last class's weights at zero, and then the network lacks them.
        scaled = (mixtures[:, : layer.weights.shape[1]] @ layer.weights).T
        slopes = scaled[1:] / layer.scale.spread[:, None, None]
        centres = model.likelihood.scale.centre[list(predictors), None]
        intercepts = scaled[0] + centres - np.tensordot(layer.scale.centre, slopes, 1)
        summary = summarise(np.concatenate([intercepts[None], slopes]), level)
        if model.settings.method.is_point_estimate:
            summary = Band(summary.mean, np.nan * summary.lower, np.nan * summary.upper)
        subjects = {output: subject for output, (subject, _) in predictors.items()}
        return cls((INTERCEPT, *model.data.input_names), subjects, summary)

    @property
    def meaning(self) -> str:
        return (
            f"Each coefficient is the change in {'; or in '.join(self.subjects.values())} when "
            "its input rises by 1 and the others stay as they are. A label's level is set against "
            "its first level, and a date counts in days."
        )
