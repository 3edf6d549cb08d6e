"""What the plots of some runs show. None of it affects a run."""

from dataclasses import dataclass

from priorscope._settings.fields import (
    Choice,
    Listed,
    NamedNumber,
    Number,
    Settings,
    Switch,
    Text,
    setting,
)

EDITS = {"add": "Add a point", "remove": "Leave one out"}
BEFORE_AND_AFTER = "before-and-after"
LAYOUTS = {
    BEFORE_AND_AFTER: "Before and after",
    "columns": "Columns",
    "overlay": "Overlay",
    "map": "Map",
}
FIGURE_FORMAT = Choice("Figure format", ("png", "svg"), help="Of the figures' files.")
LEVEL = Number("The level", 0.01, 0.9999, help="The probability inside the band.")


@dataclass(frozen=True)
class PlotSettings(Settings):
    """None stands for the first sensible choice in the data."""

    layout: str = setting(
        "columns",
        Choice("Layout", LAYOUTS),
        "Each prior before and after the data; columns, with a plot for every class or target; "
        "all priors overlaid on one plot; or a map over two inputs.",
    )
    level: float = setting(
        95.0,
        Number("Credible level", 50, 99),
        "The probability, in %, that the true curve lies inside the band at any one place.",
    )
    before: bool = setting(
        False,
        Switch("Before the data"),
        "Show what each prior believes before it sees any outcome.",
    )
    beyond: float = setting(
        0.0,
        Number("Beyond the data", 0, 300),
        "Widen the plots by this % of the data's range on each side. Priors differ most out there.",
    )
    single_draws: bool = setting(
        False, Switch("Single draws"), "Also draw a few of the curves that the band summarises."
    )
    show_warmup: bool = setting(
        True,
        Switch("Show warm-up"),
        "Keep the first iterations, in which the sampler tunes itself, in the traces.",
    )
    x_input: str | None = setting(None, Text("Across"), "The input on the horizontal axis.")
    y_input: str | None = setting(None, Text("Up"), "The input on the map's vertical axis.")
    output: str | None = setting(None, Text("Show"), "The class or target to show.")
    by: str | None = setting(
        None, Text("Group by"), "A label, each of whose levels gets a curve of its own."
    )
    held: tuple[tuple[str, float | str], ...] = setting(
        (),
        Listed("Held inputs", NamedNumber("A held input", -1e100, may_be_level=True), 1000),
        "Inputs that are not on an axis are held at these values or levels.",
    )
    draw: int = setting(
        100, Number("Draw", 0, 100, whole=True), "Slide to see other networks from the posterior."
    )
    traced: str | None = setting(
        None,
        Text("Trace"),
        "The prediction or parameter whose path through the iterations is drawn.",
    )
    trace_at: float | None = setting(
        None,
        Number("Trace at", -1e100, 1e100, optional=True),
        "Where, along the horizontal axis, the prediction is taken.",
    )
    pair_at: float | None = setting(
        None,
        Number("Second input", -1e100, 1e100, optional=True),
        "A second place along the horizontal axis, whose prediction is set against the first's.",
    )
    x_weight: str | None = setting(
        None, Text("Weight across"), "The weight on the Sampler view's horizontal axis."
    )
    y_weight: str | None = setting(
        None, Text("Weight up"), "The weight on the Sampler view's vertical axis."
    )
    chain_step: int | None = setting(
        None,
        Number("Step after warm-up", 1, 1e6, whole=True, optional=True),
        "The iteration that the Sampler view draws. Leave it empty for the latest.",
    )
    follow: str | None = setting(
        None,
        Text("What if"),
        'A prediction such as "a=1, b=2", a contrast such as "a=1 vs a=0", or the name of an input '
        "for its effect.",
    )
    edit: str | None = setting(
        None,
        Choice("Edit points", EDITS, optional=True),
        "Click on a plot to add a point or leave one out.",
    )
