"""What a tab is looking at. None of it affects a run."""

from dataclasses import dataclass
from typing import Any

from priorscope._errors import PriorscopeError
from priorscope._plots.sweeps import SWEPT
from priorscope._registry import REPRODUCTIONS
from priorscope._settings.fields import (
    Choice,
    Field,
    Listed,
    Number,
    Numbers,
    Settings,
    Switch,
    Text,
    setting,
)
from priorscope_dashboard._lessons.catalog import LESSONS

TABS = {
    "fit": "Fit",
    "prior": "Prior",
    "units": "Units",
    "hyperparameters": "Hyperparameters",
    "diagnostics": "Diagnostics",
    "compare": "Compare",
    "sweep": "Sweep",
    "paper": "Paper",
    "data": "Data",
}
EDITS = {"add": "Add a point", "remove": "Leave one out"}
PRESENTABLE = {
    "views": "Views",
    "transport": "Run and pause",
    "source": "Data set",
    "inputs": "Inputs",
    "priors": "Priors",
    "hidden": "Hidden units",
    "bound": "Truncation bound",
    "data_weight": "Weight of the data",
    "level": "Credible level",
    "held": "Held inputs",
    "folded": "Widths and sampler",
}
LAYOUTS = {"columns": "Columns", "overlay": "Overlay", "map": "Map"}
SPEEDS: dict[str, float | None] = {
    "Full speed": None,
    "1,000 a second": 1000,
    "200 a second": 200,
    "30 a second": 30,
    "3 a second": 3,
}


_POSITION = Number("A position", "", -1e100, 1e100)


@dataclass(frozen=True)
class _HeldValue(Field):
    def checked(self, value: Any) -> tuple[str, Any]:
        if not isinstance(value, list | tuple) or len(value) != 2:
            raise PriorscopeError("A held input is a name and a number.")
        return str(value[0]), _POSITION.checked(value[1])


@dataclass(frozen=True)
class ViewSettings(Settings):
    """None stands for the first sensible choice in the current data."""

    tab: str = setting(
        "fit",
        Choice(
            "View",
            "Look at the runs, compare them, reproduce the papers, or bring your own data.",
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
    x_input: str | None = setting(None, Text("Across", "The input on the horizontal axis."))
    y_input: str | None = setting(None, Text("Up", "The input on the map's vertical axis."))
    output: str | None = setting(None, Text("Show", "The prediction to show."))
    held: tuple[tuple[str, float], ...] = setting(
        (),
        Listed(
            "Held inputs",
            "Inputs that are not on an axis are held at these values.",
            _HeldValue("", ""),
            1000,
        ),
    )
    draw: int = setting(100, Number("Draw", "Slide to take other draws apart.", 0, 100, whole=True))
    traced: str | None = setting(
        None, Text("Trace", "The prediction or parameter to follow along each chain.")
    )
    trace_at: float | None = setting(
        None,
        Number(
            "Trace at",
            "Where, along the horizontal axis, the prediction is taken.",
            -1e100,
            1e100,
            optional=True,
        ),
    )
    edit: str | None = setting(
        None,
        Choice("Edit", "Click on a plot to add a point or leave one out.", EDITS, optional=True),
    )
    against: str | None = setting(
        None, Text("Differences from", "The run whose curve is subtracted from the others'.")
    )
    swept: str = setting("bound", Choice("Sweep over", "The setting to vary.", SWEPT))
    bounds: tuple[float, ...] = setting(
        (2.0, 5.0, 10.0, 20.0, 50.0, 100.0),
        Numbers("Bounds", "Each gets a run for each prior.", 1, 1000),
    )
    sizes: tuple[float, ...] = setting(
        (1.0, 2.0, 3.0, 4.0), Numbers("Numbers of units", "Each gets a run for each prior.", 1, 20)
    )
    study: str = setting(
        "figure-4", Choice("Study", "The figure, table or case to compute afresh.", REPRODUCTIONS)
    )
    started: bool = setting(
        False, Switch("Started", "Whether the sweep or study was just started.")
    )
    lesson: str | None = setting(None, Choice("Lesson", "A guided tour.", LESSONS, optional=True))
    lesson_step: int = setting(1, Number("Step", "The step of the lesson.", 1, 20, whole=True))
    presenting: bool = setting(False, Switch("Present", "Hide all but the chosen controls."))
    presented: tuple[str, ...] = setting(
        ("transport", "priors", "bound"),
        Listed(
            "Controls to keep",
            "These stay in sight while presenting.",
            Choice("Control", "", PRESENTABLE),
            len(PRESENTABLE),
        ),
    )

    def shows(self, control: str) -> bool:
        return not self.presenting or control in self.presented


# These name columns or weights, so they lapse when the data change.
TIED_TO_DATA = ("x_input", "y_input", "output", "held", "traced", "trace_at", "against")
