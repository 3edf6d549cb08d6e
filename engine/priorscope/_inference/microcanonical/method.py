"""Microcanonical chains as a method of inference. They are judged as any Markov chains are."""

import math
from dataclasses import replace
from typing import cast

from numpy.random import Generator

from priorscope._data import Dataset
from priorscope._inference.base import Figure, Stream
from priorscope._inference.mcmc.figures import agreement_figures
from priorscope._inference.mcmc.method import MarkovChains
from priorscope._inference.mcmc.plans import TUNED
from priorscope._inference.microcanonical.chain import new_microcanonical_chain
from priorscope._inference.microcanonical.lengths import iteration_microseconds
from priorscope._inference.snapshot import Snapshot
from priorscope._posterior import NetworkModel
from priorscope._priors import PRIORS
from priorscope._settings import ModelSettings

_WORKSPACES = 1.7  # for a chain, which has the model's own and one in single precision


class Microcanonical(MarkovChains):
    title = "The microcanonical sampler"
    caution = "The microcanonical sampler is approximate: its draws are not the exact posterior's."
    is_approximate = True

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str) -> str | None:
        prior = PRIORS[settings.prior]
        if settings.uses("bound"):
            return (
                f"{prior.named()} has a bound, which the microcanonical sampler cannot keep. Use "
                "the tuned sampler, or a prior with scales, such as moderate ARD."
            )
        if settings.is_infinite or not settings.uses("hidden"):
            return (
                "The microcanonical sampler moves a network's weights, and a Gaussian process has "
                "none. Use the tuned sampler."
            )
        return super().refusal(data, settings, sampler)

    def start(self, rng: Generator) -> Stream:
        model = cast(NetworkModel, self.model)
        return new_microcanonical_chain(model, self.sampler, self.warmup_length, rng)

    @property
    def costed_microseconds(self) -> float:
        return self.iteration_microseconds

    @property
    def iteration_microseconds(self) -> float:
        model = cast(NetworkModel, self.model)
        return iteration_microseconds(len(model.inputs), model.layout, self.sampler.path_length)

    @property
    def workspace_count(self) -> int:
        return math.ceil(_WORKSPACES * super().workspace_count)

    @classmethod
    def figures(cls, run: Snapshot) -> list[Figure]:
        kept = "–" if run.acceptance is None else f"{run.acceptance:.0%}"
        meaning = "No step is tested. A stretch of the path is undone only if its energy blows up."
        return [*agreement_figures(run), Figure("Kept", kept, meaning, "of the path")]


# Without data, it leaves the work to the tuned sampler's plan, whose draws are exact.
MICROCANONICAL = replace(
    TUNED,
    title="Microcanonical (approx.)",
    description="An optimised start, then a path that is never tested or corrected. It is "
    "approximate, and much the fastest for wide or deep networks.",
    method=Microcanonical,
)
