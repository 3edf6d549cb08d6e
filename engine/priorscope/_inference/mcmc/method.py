"""Markov chains as a method of inference: their lengths, their costs, and the verdict on them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from numpy.random import Generator

from priorscope._analysis import (
    FAR_APART_RHAT,
    FEWEST_DRAWS,
    FEWEST_TRUSTED_DRAWS,
    NOT_YET_CHECKED,
    RHAT_LIMIT,
    Check,
    array_stats,
    judge,
)
from priorscope._data import Dataset
from priorscope._errors import so_many
from priorscope._inference.base import METHODS, Figure, Inference, Stream, going_on, why_unfinished
from priorscope._inference.draw_buffer import DrawBuffer
from priorscope._inference.mcmc.assembly import PLAIN_LEAPS, PROCESS_LEAPS, TRUNCATED_LEAPS
from priorscope._inference.mcmc.chain import Chain
from priorscope._inference.mcmc.figures import chain_figures
from priorscope._inference.mcmc.modal import SEARCH_ITERATIONS, ModalChain, starts_at_a_mode
from priorscope._inference.mcmc.plans import SAMPLERS
from priorscope._inference.mcmc.remedies import FAIR_TRIAL, diagnosis
from priorscope._inference.mcmc.scouts import Scouting, scout_numbers
from priorscope._inference.mcmc.starting import new_chain
from priorscope._inference.mcmc.stepping_stones import climb, replicates_needed
from priorscope._inference.mcmc.tempering import can_temper, tempered
from priorscope._inference.snapshot import Snapshot, Standing, State
from priorscope._machine import available_cores
from priorscope._posterior import GaussianProcess, Model, NetworkModel, SampledProcess
from priorscope._priors import PRIORS
from priorscope._settings import FEW_CHAINS, ModelSettings, SamplerSettings

_FIRST_ASSESSMENT = 16
_SHORT_WARMUP = 100  # for many chains
_WARMUP_SHARE_OF_PROGRESS = 0.2
_START_SHARE = 0.12  # of an iteration, to start one chain
_MICROSECONDS_FOR_A_CHAIN = 10e6  # in a run with no time limit
_ITERATION_RANGE = (256, 65_536)
# Iterations after warm-up. Stalled chains are tempered, if they can be, before they are given up.
TEMPERING_START = 4096
_PATIENCE_WITH_TEMPERING = 8 * TEMPERING_START
# A large process's chains add costly trajectories if jumps alone leave them this far apart.
_JUMPS_APART_RHAT = 1.1
_JUMPS_TRIAL = 128  # iterations after warm-up
# Chains have stalled if their R-hat is above the first of a pair, after the second's iterations.
_STALLED_AT = ((FAR_APART_RHAT, FAIR_TRIAL), (1.5, 256))


class MarkovChains(Inference):
    title = "MCMC"
    meaning = "Markov chains that draw from the posterior itself."
    first_assessment = _FIRST_ASSESSMENT

    def __init__(self, model: Model, sampler: SamplerSettings) -> None:
        super().__init__(model, sampler)
        self.stream_count = sampler.chains
        self.warmup_length = (
            _usual_warmup(model, sampler) if sampler.warmup is None else sampler.warmup
        )
        self._scouting: Scouting | None = None
        self._is_tempered = False

    @classmethod
    def refusal(cls, data: Dataset, settings: ModelSettings, sampler: str) -> str | None:
        prior = PRIORS[settings.prior]
        if METHODS[prior.usual_inference] is not MarkovChains:
            return f"{prior.named()} has a method of its own. For MCMC, use the hierarchical prior."
        return super().refusal(data, settings, sampler)

    def start(self, rng: Generator) -> Stream:
        chain = new_chain(self.model, self.sampler, rng)
        if starts_at_a_mode(self.model, self.sampler):
            return ModalChain(cast(Chain, chain), cast(GaussianProcess, self.model), self.sampler)
        return chain

    def before_assessing(self) -> None:
        array_stats()

    def assess(self, run: Snapshot) -> Standing:
        if run.draws.shape[1] < FEWEST_DRAWS:
            return Standing()
        is_last = run.state.is_final or run.is_out_of_iterations  # and so gets a full check
        earlier = None if is_last else run.check or NOT_YET_CHECKED
        check = judge(self.model, run.draws, run.sampler.ess, earlier)
        integration_error = run.standing.integration_error
        if check.draws.bit_count() == 1 or run.state.is_final:  # at each doubling
            integration_error = self.model.integration_error(run.pooled())
        return replace(standing_from(check, run), integration_error=integration_error)

    def confirmation(self, run: Snapshot) -> Scouting | None:
        """Scouts are sent once. Tempered chains cross between modes, and so need none."""
        were_sent = self._scouting is not None and self._scouting.is_over
        if were_sent or self._is_tempered or not scout_numbers(self.model, self.sampler):
            return None
        self._scouting = Scouting(run)
        return self._scouting

    def adapt(self, run: Snapshot, streams: list[Stream]) -> None:
        if run.check is None:
            return
        if run.check.rhat > _JUMPS_APART_RHAT and run.sampled_iterations >= _JUMPS_TRIAL:
            for chain in streams:
                if isinstance(chain, ModalChain):
                    chain.adds_trajectories = True
        is_due = run.check.is_stalled and run.sampled_iterations >= TEMPERING_START
        if is_due and can_temper(self.model, self.sampler):
            self._temper(streams)

    def _temper(self, streams: list[Stream]) -> None:
        self._is_tempered = True
        for place, chain in enumerate(streams):
            if isinstance(chain, Chain):
                streams[place] = tempered(chain, cast(NetworkModel, self.model), self.sampler)

    @property
    def costed_microseconds(self) -> float:
        """For an iteration of one chain, of the usual length."""
        return self.model.iteration_cost

    @property
    def iteration_microseconds(self) -> float:
        """For an iteration as long as the settings make it. Good to a factor of about two."""
        costed_leaps = _costed_leaps(self.model)
        leaps = SAMPLERS[self.sampler.method].usual_leaps or costed_leaps
        if self.sampler.path_length and leaps > 1:
            leaps = self.sampler.path_length
        return self.model.iteration_cost * leaps / costed_leaps

    @property
    def seconds_to_first_draw(self) -> float:
        """Chains start one by one, and then share the cores."""
        model = self.model
        chains = self.sampler.chains
        turns = 0 if model.draws_exactly else math.ceil(chains / available_cores())
        iterations = turns * DrawBuffer.warmup_stride(self.warmup_length)
        searches = turns * SEARCH_ITERATIONS * starts_at_a_mode(model, self.sampler)
        starting = (chains * _START_SHARE + searches) * self.costed_microseconds
        return model.setup_seconds + (starting + iterations * self.iteration_microseconds) / 1e6

    @property
    def workspace_count(self) -> int:
        scouts = len(scout_numbers(self.model, self.sampler))
        return self.stream_count + min(scouts, self.stream_count, available_cores())

    @property
    def iteration_limit(self) -> int:
        """From the model's size. A limit by the clock would make results depend on the machine."""
        fewest, most = _ITERATION_RANGE
        usual = min(max(_MICROSECONDS_FOR_A_CHAIN / self.costed_microseconds, fewest), most)
        if self.stream_count > FEW_CHAINS:
            usual = max(usual * SamplerSettings.chains / self.stream_count, FEWEST_TRUSTED_DRAWS)
        return int(usual * max(1, self.sampler.ess / SamplerSettings.ess))

    @classmethod
    def describe(cls, run: Snapshot) -> str:
        if run.converged:
            return "The chains agree, with enough draws."
        if run.check and not run.is_provisional:
            words = diagnosis(run, run.check)
        elif run.state is State.TIMED_OUT:
            words = f"Sampling had hardly begun. {going_on(run)}"
        else:
            words = "The curves are provisional until warm-up ends."
        return f"{why_unfinished(run)} {words}" if run.state.is_final else words

    @classmethod
    def figures(cls, run: Snapshot) -> list[Figure]:
        return chain_figures(run)

    @classmethod
    def effort(cls, run: Snapshot) -> str:
        sampler = run.sampler
        chains = f"{sampler.chains} chains of {so_many(run.iteration, 'iteration')}"
        return f"{SAMPLERS[sampler.method].title}, {chains}, seed {sampler.seed}"

    @classmethod
    def progress(cls, run: Snapshot) -> float:
        """By the criterion that is farthest from being met."""
        warmed = min(run.iteration / run.warmup_length, 1.0) if run.warmup_length else 1.0
        met = 0.0
        if check := run.check:
            met = min(
                check.worth / run.sampler.ess,
                (RHAT_LIMIT - 1) / max(check.rhat - 1, 1e-9),
                check.draws / FEWEST_TRUSTED_DRAWS,
                0.97,
            )
        return _WARMUP_SHARE_OF_PROGRESS * warmed + (1 - _WARMUP_SHARE_OF_PROGRESS) * met

    @classmethod
    def evidence_replicates(cls, data: Dataset, settings: ModelSettings, effort: float) -> int:
        return replicates_needed(data, settings, effort)

    @classmethod
    def estimate_evidence(
        cls, data: Dataset, settings: ModelSettings, effort: float, seed: Sequence[int]
    ) -> Iterator[float | None]:
        return climb(data, settings, effort, seed)


def _usual_warmup(model: Model, sampler: SamplerSettings) -> int:
    if model.draws_exactly:
        return 0
    if sampler.chains > FEW_CHAINS or isinstance(model, GaussianProcess):
        return _SHORT_WARMUP
    return 200 if isinstance(model, SampledProcess) and model.terms else 500


def _costed_leaps(model: Model) -> int:
    """The leapfrog steps that the model's `iteration_cost` assumes."""
    if not model.settings.uses("hidden"):
        return PROCESS_LEAPS
    return TRUNCATED_LEAPS if model.settings.uses("bound") else PLAIN_LEAPS


def standing_from(check: Check, run: Snapshot) -> Standing:
    """How a run stands, given the check of its latest draws."""
    iterations = run.sampled_iterations
    is_far_apart = any(check.rhat > rhat and iterations >= least for rhat, least in _STALLED_AT)
    may_be_tempered = iterations < _PATIENCE_WITH_TEMPERING and can_temper(run.model, run.sampler)
    is_stalled = check.is_stalled and is_far_apart and not may_be_tempered
    return Standing(check.chains_agree, check.worth, is_stalled=is_stalled, check=check)
