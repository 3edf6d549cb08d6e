"""The three settings that determine a run: its data, its model and its sampler."""

from dataclasses import dataclass

from priorscope._fields import Choice, Columns, Field, Number, Settings, Switch, setting
from priorscope._priors import PRIORS
from priorscope._samplers import SAMPLERS

CLASSIFICATION, REGRESSION = "classification", "regression"
LARGEST_SEED = 2**32 - 1


@dataclass(frozen=True)
class DataSettings(Settings):
    source: str = setting("iris", Field("Data set", "The observations that every prior is given."))
    target: tuple[str, ...] | None = setting(None, Columns("Target", "The column to predict."))
    inputs: tuple[str, ...] | None = setting(
        None, Columns("Inputs", "The columns from which the network predicts.")
    )
    task: str | None = setting(
        None,
        Choice(
            "Task",
            "By default, text or at most 10 distinct whole numbers in the target mean classes.",
            (CLASSIFICATION, REGRESSION),
            optional=True,
        ),
    )
    standardize: bool = setting(
        True,
        Switch(
            "Standardise",
            "Scale each column to mean 0 and standard deviation 1. Priors and the bound apply "
            "on that scale.",
        ),
    )
    replicate: int = setting(
        1,
        Number(
            "Simulated sample",
            "Each number draws a different sample from the same true curve.",
            1,
            LARGEST_SEED,
            whole=True,
        ),
    )


@dataclass(frozen=True)
class ModelSettings(Settings):
    prior: str = setting("flat", Choice("Prior", "The prior on the network's weights.", PRIORS))
    hidden: int = setting(
        2, Number("Hidden units", "Each unit adds one smooth step to the curve.", 1, 20, whole=True)
    )
    bound: float = setting(
        20.0,
        Number(
            "Truncation bound",
            "No weight may exceed this. Without a bound, default priors have no proper posterior.",
            1,
            1000,
        ),
    )
    independence_limit: float = setting(
        0.0,
        Number(
            "Independence limit",
            "Forbid hidden units that nearly repeat each other, by a lower limit on det(ΓᵀΓ/n). "
            "Zero switches it off.",
            0,
            0.25,
        ),
    )


@dataclass(frozen=True)
class SamplerSettings(Settings):
    method: str = setting("tuned", Choice("Sampler", "How the chains move.", SAMPLERS))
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
    warmup: int = setting(
        500,
        Number(
            "Warm-up",
            "Iterations in which the sampler tunes itself. They are left out of the result.",
            0,
            1_000_000,
            whole=True,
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
        Number("Time limit", "Stop after this many seconds of work, converged or not.", 0.001, 1e6),
    )
    step_size: float | None = setting(
        None,
        Number(
            "Step size",
            "The size of a leapfrog or random-walk step. Unless given, warm-up tunes it.",
            1e-6,
            100,
            optional=True,
        ),
    )
    path_length: int | None = setting(
        None,
        Number(
            "Path length",
            "Leapfrog steps in each HMC trajectory. Unless given, it grows with the inputs.",
            1,
            1000,
            whole=True,
            optional=True,
        ),
    )
    seed: int = setting(
        1, Number("Seed", "The same seed gives the same draws.", 0, LARGEST_SEED, whole=True)
    )
