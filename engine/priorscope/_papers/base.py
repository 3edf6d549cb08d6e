"""What a reproduction consists of."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from priorscope._arrays import Floats
from priorscope._colours import GREY, run_colour
from priorscope._data import Dataset
from priorscope._errors import so_many
from priorscope._plots import Findings
from priorscope._priors import PRIORS
from priorscope._registry import Registry, listed_in
from priorscope._settings import (
    MAXIMUM_LIKELIHOOD,
    NO_TIME_LIMIT,
    ModelSettings,
    ReproductionSettings,
    SamplerSettings,
    maximum_likelihood_of,
)
from priorscope._studies import BatchResults, Job, Outcome


@dataclass(frozen=True)
class Effort(ReproductionSettings):
    @property
    def sampler(self) -> SamplerSettings:
        return SamplerSettings(
            seed=self.seed, max_seconds=NO_TIME_LIMIT, max_iterations=self.max_iterations
        )

    def job(
        self,
        data: Dataset,
        method: str,
        hidden: int,
        bound: float = ModelSettings.bound,
        scored: tuple[str, ...] = (),
        line: Floats | None = None,
    ) -> Job:
        """`method` is a prior, or maximum likelihood."""
        if method == MAXIMUM_LIKELIHOOD:
            sampler = SamplerSettings(max_seconds=NO_TIME_LIMIT)
            return Job(
                method_title(method), data, maximum_likelihood_of(hidden), sampler, scored, line
            )
        model = ModelSettings(method, hidden, bound).essential()
        return Job(method_title(method), data, model, self.sampler, scored, line)


@dataclass(frozen=True, eq=False)
class Plan:
    jobs: Sequence[Job]
    report: Callable[[BatchResults], Findings]  # of whatever has finished


@dataclass(frozen=True)
class Reproduction:
    title: str
    about: str
    cost: str  # roughly, on two cores
    plan: Callable[[Effort], Plan]


def method_title(method: str) -> str:
    return "Maximum likelihood" if method == MAXIMUM_LIKELIHOOD else PRIORS[method].title


def method_colour(method: str) -> str:
    return GREY if method == MAXIMUM_LIKELIHOOD else run_colour(method)


def mistakes(outcome: Outcome, data: Dataset, part: str) -> int:
    return int(
        np.sum(outcome.scores[part].values[data.likelihood.utilities.index("error-rate"), 0])
    )


def with_troubles(found: Findings, jobs: Iterable[Job], results: BatchResults) -> Findings:
    """Own up to runs that failed or did not converge. None is run again to get a better one."""
    jobs = list(jobs)
    sampled = [outcome for job in jobs if not job.is_point_estimate and (outcome := results[job])]
    short = [outcome for outcome in sampled if not outcome.converged]
    failures = {
        f"{job.name}: {results.failures[job.key]}" for job in jobs if job.key in results.failures
    }
    if not short:
        return replace(found, warnings=sorted(failures))
    rhats = [outcome.rhat for outcome in short if outcome.rhat is not None]
    worst = f" (highest R-hat {max(rhats):.2f})" if len(rhats) == len(short) else ""
    counted = f"{len(short)} of {so_many(len(sampled), 'run')}"
    warning = (
        f"{counted} reached their iteration limit before converging{worst}. "
        "They are included as they stand."
    )
    found = found.with_note(f"Not reliable: {counted} did not converge.")
    return replace(found, warnings=[warning, *sorted(failures)])


REPRODUCTIONS: Registry[Reproduction] = listed_in("_papers", "reproductions")
