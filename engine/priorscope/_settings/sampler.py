"""How a run's chains move, and when they stop."""

from dataclasses import dataclass

from priorscope._settings.cards import SAMPLER_CARDS
from priorscope._settings.data import LARGEST_SEED
from priorscope._settings.fields import Choice, Number, Settings, setting

NO_TIME_LIMIT = 1e6
FEW_CHAINS = 16  # with more, each is made shorter
MANY_CHAINS = 64  # what is offered when a few disagree


@dataclass(frozen=True)
class SamplerSettings(Settings):
    method: str = setting(
        "tuned",
        Choice("Sampler", SAMPLER_CARDS, keyword="sampler"),
        "The algorithm that draws networks from the posterior.",
    )
    chains: int = setting(
        4,
        Number("Chains", 2, 256, whole=True),
        "Independent runs of the sampler, from scattered starts. They have converged once they "
        "agree. Where a few cannot agree, the average of 64 predicts better.",
    )
    warmup: int | None = setting(
        None,
        Number(
            "Warm-up",
            0,
            1_000_000,
            unset="500, or 100 for a process on numbers or over 16 chains",
            whole=True,
            optional=True,
        ),
        "The first iterations, in which the sampler tunes itself. They are left out of the result.",
    )
    ess: int = setting(
        400,
        Number("ESS target", 1, 100_000, whole=True),
        "Effective sample size: stop once the chains agree and are worth so many independent "
        "draws.",
    )
    max_seconds: float = setting(
        120.0,
        Number("Time limit", 0.001, NO_TIME_LIMIT),
        "Stop after this many seconds of work, converged or not. Compiling does not count.",
    )
    max_iterations: int | None = setting(
        None,
        Number("Iteration limit", 1, 1e9, whole=True, optional=True),
        "Stop at the first check this long after warm-up. Unlike time, it is the same on "
        "every machine.",
    )
    step_size: float | None = setting(
        None,
        Number("Step size", 1e-6, 100, unset="tuned in warm-up", optional=True),
        "The size of a leapfrog or random-walk step.",
    )
    path_length: int | None = setting(
        None,
        Number(
            "Path length",
            1,
            1000,
            unset="learnt, or from the network's size",
            whole=True,
            optional=True,
        ),
        "Leapfrog steps in each trajectory, or in each microcanonical iteration.",
    )
    persistence: float = setting(
        0.9,
        Number("Persistence", 0, 0.999, is_specific=True),
        "The share of its momentum that persistent HMC keeps from one trajectory to the next.",
    )
    window: int = setting(
        1,
        Number("Window", 1, 100, whole=True, is_specific=True),
        "Persistent HMC judges a trajectory on this many states at each end.",
    )
    seed: int = setting(
        1, Number("Seed", 0, LARGEST_SEED, whole=True), "The same seed gives the same draws."
    )


# Just enough to show a few curves of a prior. One that cannot be drawn from directly needs MCMC.
GLIMPSE = SamplerSettings(warmup=64, max_iterations=48)
