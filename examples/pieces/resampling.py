"""Importance resampling: each draw is the pick of many from the prior, by their likelihoods."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy.special import softmax

from priorscope._arrays import Floats
from priorscope._data import Dataset
from priorscope._inference.snapshot import Snapshot, Standing
from priorscope._inference.stepwise import Stepwise
from priorscope._posterior import Density
from priorscope._settings import ModelSettings

_CANDIDATES = 100


class Resampling(Stepwise):
    title = "Importance resampling"
    # Said with its status, and as a warning with each prediction.
    caution = "The draws lean towards the prior, and the more so the more the data say."
    is_approximate = True  # so that every output is labelled
    first_assessment = 128  # iterations after any warm-up. The default is 1.

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str) -> str | None:
        if settings.prior != "gaussian":
            return f"{cls.title} is for the Gaussian prior. Use that, or MCMC."
        return super().refusal(data, settings, sampler)

    def draws(self, rng: Generator) -> Iterator[Floats]:
        density = Density(self.model, rng)
        while True:
            candidates = np.array([density.draw_from_prior() for _ in range(_CANDIDATES)])
            fits = self.model.settings.data_weight * self.model.log_likelihoods(candidates)
            yield rng.choice(candidates, p=softmax(fits))

    def assess(self, run: Snapshot) -> Standing:
        """The draws are independent, so the run ends once it has as many as its ESS target."""
        return Standing(is_settled=True, worth=len(run.sampling))
