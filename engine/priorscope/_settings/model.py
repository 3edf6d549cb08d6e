"""The prior, the network and the residual model of a run."""

from dataclasses import dataclass

from priorscope._registry import PRIORS
from priorscope._settings.fields import Choice, Number, Numbers, Settings, Texts, setting
from priorscope._settings.residuals import DOF_GRID, RESIDUALS
from priorscope._settings.widths import SLOTS, Width


@dataclass(frozen=True)
class ModelSettings(Settings):
    prior: str = setting("flat", Choice("Prior", PRIORS), "The prior on the network's weights.")
    hidden: int = setting(
        2,
        Number("Hidden units", 1, 100, whole=True, is_specific=True),
        "Each unit adds one smooth step to the curve. Truncated priors take at most 20.",
    )
    bound: float = setting(
        20.0,
        Number("Truncation bound", 1, 1000, is_specific=True),
        "No weight may exceed this. Without a bound, default priors have no proper posterior.",
    )
    independence_limit: float = setting(
        0.0,
        Number("Independence limit", 0, 0.25, is_specific=True),
        "Forbid hidden units that nearly repeat each other, by a lower limit on det(ΓᵀΓ/n). "
        "Zero switches it off.",
    )
    data_weight: float = setting(
        1.0,
        Number("Weight of the data", 0, 1),
        "The likelihood is raised to this power: 0 gives the prior, and 1 the posterior.",
    )
    residual: str = setting(
        "normal", Choice("Residual model", RESIDUALS), "How observations scatter about the curve."
    )
    widths: tuple[tuple[str, str], ...] = setting(
        (),
        Texts("Widths", unset="the prior's own"),
        f"In FBM's notation, [x]width[:ν[:ν]], for any of: {', '.join(SLOTS)}.",
    )
    group_dof: float = setting(
        4.0,
        Number("Groups' ν", 0.1, 10_000, is_specific=True),
        "The higher it is, the more alike the groups' σ are.",
    )
    dof_grid: tuple[float, ...] = setting(
        DOF_GRID,
        Numbers("Grid of ν", 0.5, 1000, is_specific=True),
        "The equally likely values of a t's ν.",
    )
    integration_points: int = setting(
        256,
        Number("Integration points", 64, 65_536, whole=True, is_specific=True),
        "For the reference prior's integrals. Four times as many about halve their error.",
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
