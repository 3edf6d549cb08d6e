"""How a run's chains move, and when they stop."""

from dataclasses import dataclass

from priorscope._registry import SAMPLERS
from priorscope._settings.data import LARGEST_SEED
from priorscope._settings.fields import Choice, Number, Settings, setting

NO_TIME_LIMIT = 1e6


@dataclass(frozen=True)
class SamplerSettings(Settings):
    method: str = setting(
        "tuned", Choice("Sampler", "How the chains move.", SAMPLERS, keyword="sampler")
    )
    chains: int = setting(
        4,
        Number(
            "Chains",
            "Independent chains from scattered starts. Their agreement is the test of convergence.",
            2,
            16,
            whole=True,
        ),
    )
    warmup: int | None = setting(
        None,
        Number(
            "Warm-up",
            "Iterations for tuning, left out of the result.",
            0,
            1_000_000,
            unset="500, or 100 for the Gaussian process",
            whole=True,
            optional=True,
        ),
    )
    ess: int = setting(
        400,
        Number(
            "ESS target",
            "Stop once the chains agree and are worth this many independent draws.",
            1,
            100_000,
            whole=True,
        ),
    )
    max_seconds: float = setting(
        120.0,
        Number(
            "Time limit",
            "Stop after this many seconds of work, converged or not. Compiling does not count.",
            0.001,
            NO_TIME_LIMIT,
        ),
    )
    max_iterations: int | None = setting(
        None,
        Number(
            "Iteration limit",
            "Stop at the first check this long after warm-up. Unlike time, it is the same on "
            "every machine.",
            1,
            1e9,
            whole=True,
            optional=True,
        ),
    )
    step_size: float | None = setting(
        None,
        Number(
            "Step size",
            "The size of a leapfrog or random-walk step.",
            1e-6,
            100,
            unset="tuned in warm-up",
            optional=True,
        ),
    )
    path_length: int | None = setting(
        None,
        Number(
            "Path length",
            "Leapfrog steps in each HMC trajectory.",
            1,
            1000,
            unset="from the network's size",
            whole=True,
            optional=True,
        ),
    )
    persistence: float = setting(
        0.9,
        Number(
            "Persistence", "How much momentum the appendix's sampler keeps each time.", 0, 0.999
        ),
    )
    window: int = setting(
        1,
        Number(
            "Window",
            "The appendix's sampler judges a trajectory on this many states at each end.",
            1,
            100,
            whole=True,
        ),
    )
    seed: int = setting(
        1, Number("Seed", "The same seed gives the same draws.", 0, LARGEST_SEED, whole=True)
    )
