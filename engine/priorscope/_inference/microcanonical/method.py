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
from priorscope._inference.mcmc.remedies import diagnosis
from priorscope._inference.microcanonical.chain import new_microcanonical_chain
from priorscope._inference.microcanonical.lengths import iteration_microseconds
from priorscope._inference.snapshot import Snapshot
from priorscope._posterior import Model, NetworkModel
from priorscope._priors import PRIORS
from priorscope._settings import ModelSettings, SamplerSettings

_WARMUP_SHARE = 0.3
_SUBJECT = "The microcanonical sampler, on which the preset “prediction” rests,"
_WORKSPACES = 1.7  # for a chain, which has the model's own and one in single precision


class Microcanonical(MarkovChains):
    title = "The microcanonical sampler"
    caution = "The microcanonical sampler is approximate: its draws are not the exact posterior's."
    is_approximate = True

    def __init__(self, model: Model, sampler: SamplerSettings) -> None:
        super().__init__(model, sampler)
        if sampler.warmup is None:  # the chains tune themselves all along, so it may end anywhere
            self.warmup_share = _WARMUP_SHARE

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str) -> str | None:
        prior = PRIORS[settings.prior]
        if settings.uses("bound"):
            return (
                f"{prior.named()} has a bound. {_SUBJECT} cannot keep one. Use the tuned sampler, "
                "or a prior with scales, such as moderate ARD."
            )
        if settings.is_infinite or not settings.uses("hidden"):
            return (
                f"{_SUBJECT} moves a network's weights, and a Gaussian process has none. Use the "
                "tuned sampler."
            )
        return super().refusal(data, settings, sampler)

    def start(self, rng: Generator) -> Stream:
        model = cast(NetworkModel, self.model)
        return new_microcanonical_chain(model, self.sampler, rng)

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
    def describe(cls, run: Snapshot) -> str:
        """Such a run is meant to use up its time, so that its end is no trouble in itself."""
        if run.ran_out_with_findings and run.check:
            return f"It ran to its limit, short of converging. {diagnosis(run, run.check)}"
        return super().describe(run)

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
