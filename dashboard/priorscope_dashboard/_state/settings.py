"""Everything that a tab is set to, as one frozen value."""

from dataclasses import dataclass, field, replace
from typing import Any

from priorscope._fields import Choice, Field, Number, Settings, Switch, setting
from priorscope._settings import DataSettings, ModelSettings, SamplerSettings

TABS = {"fit": "Fit", "diagnostics": "Diagnostics"}
LAYOUTS = {"columns": "Columns", "overlay": "Overlay", "map": "Map"}
SPEEDS: dict[str, float | None] = {
    "Full speed": None,
    "1,000 a second": 1000,
    "200 a second": 200,
    "30 a second": 30,
    "3 a second": 3,
}
PRIORS_FIELD = Field("Priors to compare", "Each one ticked gets its own chains and its own column.")


@dataclass(frozen=True)
class ViewSettings(Settings):
    """None stands for the first sensible choice in the current data."""

    tab: str = setting("fit", Choice("View", "The fitted curves, or checks on the chains.", TABS))
    layout: str = setting(
        "columns",
        Choice("Layout", "Priors side by side, on one plot, or mapped over two inputs.", LAYOUTS),
    )
    level: float = setting(
        95.0,
        Number(
            "Credible level", "The posterior probability, in %, inside the band at each x.", 50, 99
        ),
    )
    single_draws: bool = setting(
        False, Switch("Single draws", "Also draw a few of the curves that the band summarises.")
    )
    show_warmup: bool = setting(
        True, Switch("Show warm-up", "Keep the shaded tuning phase in the traces.")
    )
    speed: str = setting(
        "Full speed",
        Choice("Speed", "Limit the iterations a second, so that a class can watch.", SPEEDS),
    )
    x_input: str | None = setting(None, Field("Across", "The input on the horizontal axis."))
    y_input: str | None = setting(None, Field("Up", "The input on the map's vertical axis."))
    output: str | None = setting(None, Field("Show", "The prediction to show."))
    held: tuple[tuple[str, float], ...] = setting(
        (), Field("Held inputs", "Inputs that are not on an axis are held at these values.")
    )
    traced: str | None = setting(
        None, Field("Trace", "The prediction or weight to follow along each chain.")
    )
    trace_at: float | None = setting(
        None, Field("Trace at", "Where, along the horizontal axis, the prediction is traced.")
    )


# These name columns or weights, so they lapse when the data change.
_TIED_TO_DATA = ("x_input", "y_input", "output", "held", "traced", "trace_at")


@dataclass(frozen=True)
class PageSettings:
    """The defaults are Lee's Figure 4."""

    data: DataSettings = field(default_factory=lambda: DataSettings(inputs=("sepal_length",)))
    priors: tuple[str, ...] = ("flat", "jeffreys")
    model: ModelSettings = field(default_factory=ModelSettings)
    sampler: SamplerSettings = field(default_factory=SamplerSettings)
    view: ViewSettings = field(default_factory=ViewSettings)

    @property
    def models(self) -> list[ModelSettings]:
        return [replace(self.model, prior=prior) for prior in self.priors]

    @classmethod
    def field_of(cls, name: str) -> Field:
        return PRIORS_FIELD if name == "priors" else _PARTS[_OWNERS[name]].fields()[name]

    def get(self, name: str) -> Any:
        return self.priors if name == "priors" else getattr(getattr(self, _OWNERS[name]), name)

    def changed(self, **values: Any) -> "PageSettings":
        """Set fields by their own names, whichever part they are in. Bad values raise."""
        lapsed = []
        if values.get("source", self.data.source) != self.data.source:
            lapsed = ["target", "inputs", "task", *_TIED_TO_DATA]
        elif values.get("x_input", self.view.x_input) != self.view.x_input:
            lapsed = ["trace_at"]
        values = {name: getattr(_PARTS[_OWNERS[name]], name) for name in lapsed} | values
        priors = tuple(values.pop("priors", self.priors))
        parts = {
            part: replace(
                getattr(self, part), **{k: v for k, v in values.items() if _OWNERS[k] == part}
            )
            for part in _PARTS
        }
        return PageSettings(priors=priors, **parts)


_PARTS: dict[str, type[Settings]] = {
    "data": DataSettings,
    "model": ModelSettings,
    "sampler": SamplerSettings,
    "view": ViewSettings,
}
_OWNERS = {name: part for part, kind in _PARTS.items() for name in kind.fields()}
