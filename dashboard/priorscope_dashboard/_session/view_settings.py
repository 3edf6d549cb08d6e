"""What a tab is looking at. None of it affects a run."""

from dataclasses import dataclass, replace
from typing import Any

from priorscope._papers import REPRODUCTIONS
from priorscope._plots import PREDICTIONS, VIEWS
from priorscope._settings import (
    BEFORE_AND_AFTER,
    MOST_MODELS,
    SWEPT,
    Choice,
    EvidenceSettings,
    Listed,
    Number,
    Numbers,
    PlotSettings,
    SamplerSettings,
    Switch,
    Text,
    setting,
)
from priorscope_dashboard._lessons.catalog import LESSONS, MOST_STEPS

PREDICT = "predict"
STUDY_TABS = {"compare": "Compare", "sweep": "Sweep", "evidence": "Evidence", "paper": "Paper"}
SWEEP_TABS = ("sweep", "evidence")
# Each view's title, and the question that is the name of the tab which holds it.
TABS = {name: view.title for name, view in VIEWS.items()}
TABS |= {PREDICT: "Predict", **STUDY_TABS, "data": "Data"}
QUESTIONS = {name: view.question for name, view in VIEWS.items()}
QUESTIONS |= {PREDICT: PREDICTIONS, **dict.fromkeys(STUDY_TABS, "Which is best?")}
QUESTIONS["data"] = "What about my data?"
PRESENTABLE = {
    "views": "Tabs, and each view's own",
    "transport": "Run and pause",
    "source": "Data set",
    "inputs": "Inputs",
    "priors": "Priors",
    "beliefs": "Beliefs",
    "hidden": "Hidden units",
    "layers": "Hidden layers",
    "bound": "Truncation bound",
    "scales": "Prior scales",
    "data_weight": "Weight of the data",
    "level": "Credible level",
    "beyond": "Beyond the data",
    "held": "Held inputs",
    "methods": "Methods",
    "method": "Sampler",
    "folded": "Scales, sampler and more settings",
}
# What can be drawn on a plot, each with how to do it.
TOOLS = {
    "interval": "Drag up or down, where you are 95% sure that the curve passes.",
    "floor": "Press where the curve never goes below. Drag sideways for only a stretch.",
    "ceiling": "Press where the curve never goes above. Drag sideways for only a stretch.",
    "rising": "Drag sideways over a stretch where the curve only rises. Click for everywhere.",
    "falling": "Drag sideways over a stretch where the curve only falls. Click for everywhere.",
}
SPEEDS: dict[str, float | None] = {
    "Full speed": None,
    "1,000 a second": 1000,
    "200 a second": 200,
    "30 a second": 30,
    "3 a second": 3,
}
_LAYOUT = PlotSettings.fields()["layout"]
_HELD = PlotSettings.fields()["held"]
_CHAINS: Any = SamplerSettings.fields()["chains"]


@dataclass(frozen=True)
class ViewSettings(PlotSettings):
    layout: str = setting(BEFORE_AND_AFTER, _LAYOUT, _LAYOUT.help)
    tab: str = setting(
        "fit",
        Choice("View", TABS),
        "Look at the runs, compare them, reproduce the papers, or bring your own data.",
    )
    speed: str = setting(
        "Full speed",
        Choice("Speed", tuple(SPEEDS)),
        "Limit the iterations a second, so that a class can watch.",
    )
    against: str | None = setting(
        None, Text("Differences from"), "The run whose curve is subtracted from the others'."
    )
    swept: str = setting("bound", Choice("Sweep over", SWEPT), "The setting to vary.")
    sweep_values: tuple[float, ...] = setting(
        (),
        Listed("Values", Number("A value", 0, 1e6), MOST_MODELS),
        "Each gets a run for each prior.",
    )
    weighed: str = setting(
        "hidden",
        Choice("Evidence for", {name: SWEPT[name] for name in ("hidden", "bound")}),
        "The setting whose values are compared by their evidence.",
    )
    effort: float = EvidenceSettings.same_as("effort")
    bounds: tuple[float, ...] = setting(
        (2.0, 5.0, 10.0, 20.0, 50.0, 100.0),
        Numbers("Bounds", 1, 1000),
        "Each gets a run for each prior.",
    )
    sizes: tuple[float, ...] = setting(
        (0.0, 1.0, 2.0, 3.0, 4.0),
        Numbers("Numbers of units", 0, 20),
        "Each gets a run for each prior. With none, the model is linear.",
    )
    study: str = setting(
        "figure-4", Choice("Study", REPRODUCTIONS), "The figure, table or case to compute afresh."
    )
    started: bool = setting(
        False, Switch("Started"), "Whether the sweep or study was just started."
    )
    chains_before: int | None = setting(
        None,
        replace(_CHAINS, label="Chains before", optional=True),
        "The number of chains for other data, while these have the many that a card offered.",
    )
    warmup_before: int | None = setting(
        None,
        replace(SamplerSettings.fields()["warmup"], label="Warm-up before"),
        "The warm-up that goes with that number.",
    )
    lesson: str | None = setting(None, Choice("Lesson", LESSONS, optional=True), "A guided tour.")
    lesson_step: int = setting(
        1, Number("Step", 1, MOST_STEPS, whole=True), "The step of the lesson."
    )
    maximum_likelihood: bool = setting(
        True,
        Switch("Maximum likelihood"),
        "No prior at all: the one network that fits the data best, with no band.",
    )
    row: tuple[tuple[str, float | str], ...] = setting(
        (),
        replace(_HELD, label="Row to predict for"),
        "The inputs' values in the Predict view's form.",
    )
    drawing: str | None = setting(
        None, Choice("Draw a belief", tuple(TOOLS), optional=True), "What a drag on a plot draws."
    )
    still: bool = setting(False, Switch("Hold still"), "Stop the prior's curves from moving.")
    presenting: bool = setting(
        False, Switch("Present"), "Make plots and text large, and hide most of the controls."
    )
    presented: tuple[str, ...] = setting(
        ("transport", "priors", "bound"),
        Listed(
            "Controls to keep while presenting", Choice("Control", PRESENTABLE), len(PRESENTABLE)
        ),
        "So does any that a lesson's step asks for.",
    )

    @property
    def varied(self) -> str:
        """The setting that the view in sight runs over."""
        return self.weighed if self.tab == "evidence" else self.swept

    @property
    def values_field(self) -> str:
        return {"bound": "bounds", "hidden": "sizes"}.get(self.varied, "sweep_values")

    @property
    def varied_values(self) -> tuple[float, ...]:
        return (
            tuple(sorted(set(getattr(self, self.values_field)))) or SWEPT[self.varied].usual_values
        )

    @property
    def place(self) -> str:
        """What Back and Forward move between."""
        return f"{self.tab} {self.lesson} {self.lesson_step}"

    @property
    def place_in_lesson(self) -> tuple[str | None, int]:
        return self.lesson, self.lesson_step

    @property
    def takes_beliefs(self) -> bool:
        """Whether the view in sight shows their marks."""
        return self.tab in VIEWS and VIEWS[self.tab].takes_beliefs

    @property
    def tool(self) -> str | None:
        return self.drawing if self.takes_beliefs else None

    @property
    def weighs_beliefs(self) -> bool:
        """Whether the view in sight needs each model's run without its beliefs."""
        return self.tab in VIEWS and VIEWS[self.tab].weighs_beliefs

    @property
    def glimpses_priors(self) -> bool:
        """Whether the view in sight shows a few curves of each prior, and no more of it."""
        return self.tab in VIEWS and VIEWS[self.tab].shows_both_stages(self)

    @property
    def samples_priors(self) -> bool:
        """Whether the view in sight needs each prior's whole run."""
        return self.tab in VIEWS and VIEWS[self.tab].needs_priors(self) and not self.glimpses_priors


# These name columns or weights, so they lapse when the data change.
TIED_TO_DATA = (
    *("x_input", "y_input", "output", "by", "held", "row"),
    *("traced", "trace_at", "pair_at", "against", "follow", "x_weight", "y_weight"),
    "chain_step",
)
