"""The three settings that determine a run: its data, its model and its sampler."""

from dataclasses import dataclass, replace

from priorscope._errors import PriorscopeError, quoted, unknown
from priorscope._priors import PRIORS
from priorscope._priors.base import Family
from priorscope._samplers.plans import SAMPLERS
from priorscope._settings.fields import (
    Choice,
    Columns,
    Listed,
    Number,
    Numbers,
    Settings,
    Switch,
    Text,
    Texts,
    setting,
)
from priorscope._settings.file import FileSettings
from priorscope._settings.residuals import DOF_GRID, RESIDUALS
from priorscope._settings.widths import SLOTS, Width
from priorscope._tables.dates import ORDERS

CLASSIFICATION, REGRESSION = "classification", "regression"
TARGET_SCALES = ("standard", "robust")
LARGEST_SEED = 2**32 - 1
NO_TIME_LIMIT = 1e6
MOST_EDITS = 300


@dataclass(frozen=True)
class DataSettings(FileSettings):
    source: str = setting("iris", Text("Data set", "The observations that every prior is given."))
    target: tuple[str, ...] | None = setting(
        None, Columns("Target", "The column to predict, or several for regression.")
    )
    inputs: tuple[str, ...] | None = setting(
        None, Columns("Inputs", "The columns from which the network predicts.")
    )
    task: str | None = setting(
        None,
        Choice(
            "Task",
            "By default, a target of text, or of up to 10 whole numbers that recur, means classes.",
            (CLASSIFICATION, REGRESSION),
            optional=True,
        ),
    )
    groups: tuple[str, ...] | None = setting(
        None,
        Columns(
            "Groups",
            "Columns whose combinations get their own noise. An amount counts as zero or not.",
            may_be_empty=True,
        ),
    )
    fold_by: str | None = setting(
        None,
        Text("Fold by", "In k-fold, rows that share this column's value are held out together."),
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
            "Sample number",
            "Each number draws another simulated sample, and another random test share.",
            1,
            LARGEST_SEED,
            whole=True,
        ),
    )
    test_share: float = setting(
        0.0,
        Number(
            "Test share",
            "Hold out this share of the rows at random, evenly over the classes or the target.",
            0,
            0.9,
        ),
    )
    split_by: str | None = setting(
        None,
        Text("Split by", "A column that marks rows as train or test. By default, one named split."),
    )
    left_out: tuple[int, ...] = setting(
        (),
        Listed(
            "Rows left out",
            "Rows to ignore, counted from 1 below the header.",
            Number("A row to leave out", "", 1, 1e9, whole=True),
            MOST_EDITS,
        ),
    )
    added: tuple[tuple[float, ...], ...] = setting(
        (),
        Listed(
            "Added points",
            "Further training rows: the inputs, then the target or the class's place from 0.",
            Listed("An added point", "", Number("An added value", "", -1e100, 1e100), 1001),
            MOST_EDITS,
        ),
    )
    target_scale: str = setting(
        "standard",
        Choice(
            "Target's scale",
            "Standardise a regression's target by its mean and sd, or robustly, by its median "
            "and the median distance from that.",
            TARGET_SCALES,
        ),
    )
    date_order: str | None = setting(
        None,
        Choice(
            "Date order", "Which comes first in a date such as 01/02/03.", ORDERS, optional=True
        ),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.source:
            raise PriorscopeError("The data set has no name. Give a name or a path.")

    def unedited(self) -> "DataSettings":
        return replace(self, left_out=(), added=())

    @property
    def is_edited(self) -> bool:
        return bool(self.left_out or self.added)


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
    data_weight: float = setting(
        1.0,
        Number(
            "Weight of the data",
            "The likelihood is raised to this power: 0 gives the prior, and 1 the posterior.",
            0,
            1,
        ),
    )
    residual: str = setting(
        "normal",
        Choice("Residual model", "How observations scatter about the curve.", RESIDUALS),
    )
    widths: tuple[tuple[str, str], ...] = setting(
        (), Texts("Widths", "In FBM's notation, [x]width[:ν[:ν]], in place of the prior's own.")
    )
    group_dof: float = setting(
        4.0,
        Number("Groups' ν", "The higher it is, the more alike the groups' σ are.", 0.1, 10_000),
    )
    dof_grid: tuple[float, ...] = setting(
        DOF_GRID, Numbers("Grid of ν", "The equally likely values of a t's ν.", 0.5, 1000)
    )
    integration_points: int = setting(
        256,
        Number(
            "Integration points",
            "For the reference prior's integrals. Four times as many about halve their error.",
            64,
            65_536,
            whole=True,
        ),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        prior = PRIORS[self.prior]
        for slot, text in self.widths:
            if not prior.widths:
                raise PriorscopeError(f"The {prior.title} prior has no widths. Leave them out.")
            if slot not in prior.widths:
                raise unknown(f"{prior.title} width", slot, prior.widths)
            self._require_same_levels(slot, text)

    def _require_same_levels(self, slot: str, text: str) -> None:
        """A width may not turn one prior into another, which would show it under the wrong name."""
        prior = PRIORS[self.prior]
        given, usual = Width.parse(text, slot), Width.parse(prior.widths[slot], slot)
        must_be_fixed = slot == "jitter" or (self.prior == "gaussian" and slot != "noise")
        if must_be_fixed and not given.is_fixed:
            remedy = "It is fixed here, so leave out ν"
        elif slot in ("input_weights", "relevance") and given.has_subgroups != usual.has_subgroups:
            remedy = f"It {'needs a' if usual.has_subgroups else 'takes no'} ν for each input"
        else:
            return
        raise PriorscopeError(
            f"{SLOTS[slot].label}: {quoted(text)} does not suit the {prior.title} prior. "
            f"{remedy}, as in {prior.widths[slot]}."
        )

    def width(self, slot: str) -> Width:
        return Width.parse(dict(self.widths).get(slot, PRIORS[self.prior].widths[slot]), slot)

    @property
    def title(self) -> str:
        prior = PRIORS[self.prior]
        if self.residual == "normal":
            return prior.title
        is_per_case = prior.family is Family.PROCESS and self.residual == "t"
        residual = "per-case variances" if is_per_case else RESIDUALS[self.residual].title
        return f"{prior.title}, {residual}"

    def essential(self) -> "ModelSettings":
        """The same model with the settings that it ignores at their defaults."""
        prior, residual = PRIORS[self.prior], RESIDUALS[self.residual]
        used = {
            "hidden": prior.family is not Family.PROCESS,
            "bound": prior.is_truncated,
            "independence_limit": prior.is_truncated,
            "integration_points": prior.family is Family.REFERENCE,
            "group_dof": residual.grouped,
            "dof_grid": residual.heavy_tailed,
        }
        return replace(
            self, **{name: getattr(ModelSettings, name) for name in used if not used[name]}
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
    warmup: int | None = setting(
        None,
        Number(
            "Warm-up",
            "Iterations for tuning, left out of the result: unless given, 500, or 100 for the GP.",
            0,
            1_000_000,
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
            "Stop after this many seconds of work, converged or not.",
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
