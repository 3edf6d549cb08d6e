"""The settings over which a sweep can run: each number of a model, and each width."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from priorscope._errors import PriorscopeError, quoted, unknown
from priorscope._settings.cards import PRIOR_CARDS
from priorscope._settings.fields import Number, Numbers, Texts
from priorscope._settings.model import ModelSettings
from priorscope._settings.widths import SLOTS, resized

_WIDTHS = (0.1, 0.3, 1.0, 3.0, 10.0)
_USUAL_VALUES = {
    "layers": (1.0, 2.0, 3.0),
    "independence_limit": (0.0, 1e-6, 1e-4, 1e-3),
    "data_weight": (0.25, 0.5, 1.0, 2.0, 4.0),
    "integration_points": (64.0, 256.0, 1024.0),
    "members": (2.0, 4.0, 8.0, 16.0, 32.0),
    "dropout_rate": (0.01, 0.03, 0.1, 0.3),
    "group_dof": (1.0, 2.0, 4.0, 10.0, 30.0),
    "weight_dof": (1.0, 2.0, 3.0, 10.0, 30.0),
}


@dataclass(frozen=True)
class Swept:
    name: str
    title: str

    @property
    def usual_values(self) -> tuple[float, ...]:
        if self.name in SLOTS:
            return _WIDTHS
        field = ModelSettings.fields()[self.name]
        assert isinstance(field, Number)
        default = getattr(ModelSettings, self.name)
        near = {min(max(factor * default, field.low), field.high) for factor in (0.5, 1, 2, 4)}
        near = {round(value) if field.whole else value for value in near}
        return _USUAL_VALUES.get(self.name, tuple(sorted(map(float, near))))

    def matters_to(self, model: ModelSettings, unused_slots: Collection[str]) -> bool:
        """`unused_slots` are the widths for which the task has no use."""
        if self.name not in SLOTS:
            return model.uses(self.name)
        return self.name in model.slots and self.name not in unused_slots

    def value_in(self, model: ModelSettings) -> float:
        return (
            model.width(self.name).width if self.name in SLOTS else float(getattr(model, self.name))
        )

    def set_in(self, model: ModelSettings, value: Any) -> ModelSettings:
        """A width keeps its `x` and its ν."""
        if self.name not in SLOTS:
            return model.with_values({self.name: value})
        text = dict(model.widths).get(self.name, PRIOR_CARDS[model.prior].widths[self.name])
        return model.with_values({"widths": dict(model.widths) | {self.name: resized(text, value)}})

    def levelled(self, model: ModelSettings) -> ModelSettings:
        """The same for all models that differ in this setting alone."""
        if self.name in SLOTS:
            return self.set_in(model, 1) if self.name in PRIOR_CARDS[model.prior].widths else model
        return self.set_in(model, getattr(ModelSettings, self.name))


SWEPT = {
    **{
        name: Swept(name, field.label)
        for name, field in ModelSettings.fields().items()
        if isinstance(field, Number)
    },
    **{
        name: Swept(name, f"Scale of {slot.label[0].lower()}{slot.label[1:]}")
        for name, slot in SLOTS.items()
    },
}


@dataclass(frozen=True)
class Sweeps(Texts):
    """Numbers under the names of settings, stored as pairs."""

    placeholder = "NAME=A,B"

    @property
    def limits(self) -> str:
        return f"Any of: {', '.join(SWEPT)}."

    def checked(self, value: Any) -> tuple[tuple[str, Any], ...]:
        try:
            given = {
                str(name).replace("-", "_"): values for name, values in dict(value or ()).items()
            }
        except (TypeError, ValueError):
            raise PriorscopeError(f"{self.label} must be a dict, not {quoted(value)}.") from None
        for name in given.keys() - SWEPT.keys():
            raise unknown("setting to sweep", name, SWEPT)
        return tuple(
            (name, Numbers(SWEPT[name].title, 0, 1e6).checked(values))
            for name, values in given.items()
        )
