"""The prior, the network and the residual model of a run."""

from dataclasses import dataclass

from priorscope._registry import PRIORS
from priorscope._settings.fields import Choice, Number, Numbers, Settings, Texts, setting
from priorscope._settings.residuals import DOF_GRID, RESIDUALS
from priorscope._settings.widths import SLOTS, Width


@dataclass(frozen=True)
class ModelSettings(Settings):
    prior: str = setting("flat", Choice("Prior", "The prior on the network's weights.", PRIORS))
    hidden: int = setting(
        2,
        Number(
            "Hidden units",
            "Each unit adds one smooth step to the curve.",
            1,
            20,
            whole=True,
            is_specific=True,
        ),
    )
    bound: float = setting(
        20.0,
        Number(
            "Truncation bound",
            "No weight may exceed this. Without a bound, default priors have no proper posterior.",
            1,
            1000,
            is_specific=True,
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
            is_specific=True,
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
        (),
        Texts(
            "Widths",
            f"In FBM's notation, [x]width[:ν[:ν]], for any of: {', '.join(SLOTS)}.",
            unset="the prior's own",
        ),
    )
    group_dof: float = setting(
        4.0,
        Number(
            "Groups' ν",
            "The higher it is, the more alike the groups' σ are.",
            0.1,
            10_000,
            is_specific=True,
        ),
    )
    dof_grid: tuple[float, ...] = setting(
        DOF_GRID,
        Numbers("Grid of ν", "The equally likely values of a t's ν.", 0.5, 1000, is_specific=True),
    )
    integration_points: int = setting(
        256,
        Number(
            "Integration points",
            "For the reference prior's integrals. Four times as many about halve their error.",
            64,
            65_536,
            whole=True,
            is_specific=True,
        ),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for slot, text in self.widths:
            PRIORS[self.prior].require_suitable_width(slot, text)

    def width(self, slot: str) -> Width:
        return Width.parse(dict(self.widths).get(slot, PRIORS[self.prior].widths[slot]), slot)

    def uses(self, name: str) -> bool:
        """Whether a setting makes any difference to this model."""
        used = (*PRIORS[self.prior].settings_used, *RESIDUALS[self.residual].settings_used)
        return name in used or not self.fields()[name].is_specific

    def essential(self) -> "ModelSettings":
        """The same model with the settings that it ignores at their defaults."""
        return self.picked_from(
            {name: value for name, value in vars(self).items() if self.uses(name)}
        )

    @property
    def title(self) -> str:
        prior = PRIORS[self.prior]
        if self.residual == "normal":
            return prior.title
        residual = prior.residual_titles.get(self.residual, RESIDUALS[self.residual].title)
        return f"{prior.title}, {residual}"

    def describe(self) -> str:
        """The title, the network's size and bound, and whatever else is not at its default."""
        parts = [self.title]
        for name, field in self.fields().items():
            value = getattr(self, name)
            is_notable = name in ("hidden", "bound") or value != getattr(ModelSettings, name)
            if isinstance(field, Number) and self.uses(name) and is_notable:
                parts.append(f"{field.label[0].lower()}{field.label[1:]} {value:g}")
        return ", ".join(parts + [f"{slot.replace('_', ' ')} {text}" for slot, text in self.widths])
