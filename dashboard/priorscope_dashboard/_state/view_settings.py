"""What a tab is looking at. None of it affects a run."""

from dataclasses import dataclass

from priorscope._fields import Choice, Field, Number, Settings, Switch, setting

TABS = {
    "fit": "Fit",
    "prior": "Prior",
    "units": "Units",
    "hyperparameters": "Hyperparameters",
    "diagnostics": "Diagnostics",
}
LAYOUTS = {"columns": "Columns", "overlay": "Overlay", "map": "Map"}
SPEEDS: dict[str, float | None] = {
    "Full speed": None,
    "1,000 a second": 1000,
    "200 a second": 200,
    "30 a second": 30,
    "3 a second": 3,
}


@dataclass(frozen=True)
class ViewSettings(Settings):
    """None stands for the first sensible choice in the current data."""

    tab: str = setting(
        "fit",
        Choice(
            "View",
            "The fit, the prior's own curves, hidden units, widths, or checks on the chains.",
            TABS,
        ),
    )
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
    draw: int = setting(100, Number("Draw", "Slide to take other draws apart.", 0, 100, whole=True))
    traced: str | None = setting(
        None, Field("Trace", "The prediction or parameter to follow along each chain.")
    )
    trace_at: float | None = setting(
        None, Field("Trace at", "Where, along the horizontal axis, the prediction is taken.")
    )


# These name columns or weights, so they lapse when the data change.
TIED_TO_DATA = ("x_input", "y_input", "output", "held", "traced", "trace_at")
