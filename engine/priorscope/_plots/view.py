"""A view: the charts and tables that some runs give under one of the page's tabs."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from priorscope._plots.chart import Chart, Plot
from priorscope._plots.context import PlotContext
from priorscope._plots.findings import Table
from priorscope._plots.fit import Fit
from priorscope._plots.input_axes import with_axes_of
from priorscope._registry import Registry, listed_in
from priorscope._settings import BEFORE_AND_AFTER, PlotSettings

Part = Callable[[Sequence[Fit], PlotContext], Chart | Table | None]  # None leaves it out

PREDICTIONS = "What does it predict?"
PRIOR = "What does the prior do?"
INSIDE = "What is inside?"
TRUST = "Can I trust it?"


def has_posterior(fit: Fit) -> bool:
    return fit.is_posterior


def has_seen_data(fit: Fit) -> bool:
    """Whether it is a posterior that some rows have had a say in."""
    if not (fit.is_posterior and fit.snapshot):
        return False
    data = fit.snapshot.model.data
    return not (data.is_blank and data.train is data.outline)


@dataclass(frozen=True)
class View:
    title: str  # its name in links and in `plot`, with a capital letter
    question: str  # the tab that holds it
    parts: tuple[Part, ...]
    guide: Mapping[str, str] = field(default_factory=dict)  # paragraphs, by their first words
    about: str = ""  # what it shows, in one sentence
    settings: tuple[str, ...] = ()  # the fields of PlotSettings whose controls it shows
    suits: Callable[[Fit], bool] = has_posterior  # it is offered only if it suits some run
    wide_parts: int = 0  # the first so many have a column for maximum likelihood too
    needs_chains: bool = False
    samples_priors: bool = False  # so that each fit comes with its prior's whole run
    shows_priors: bool = False  # on cards of their own
    takes_beliefs: bool = False  # which can be drawn on its plots
    weighs_beliefs: bool = False  # so that each fit comes with its run without them
    in_words: Callable[[Sequence[Fit], PlotContext], Table] | None = None  # a sentence for each
    overlays: bool = False  # its charts hold all the runs together, and not one in each column
    is_one_picture: bool = False  # which fills the window, with the runs' cards below it

    def leaves_out(self, fit: Fit) -> str:
        """Why a run has no place in it, if it has none."""
        if not (fit.is_posterior or (self.wide_parts and self.suits(fit))):
            return "It gives one curve, and this view needs a posterior's draws."
        return "It has no chains to diagnose." if self.needs_chains and fit.searches else ""

    def shows_both_stages(self, settings: PlotSettings) -> bool:
        """Whether a few curves of each prior stand beside its posterior."""
        return "layout" in self.settings and settings.layout == BEFORE_AND_AFTER

    def is_before_the_data(self, settings: PlotSettings) -> bool:
        can_switch = "before" in self.settings and not self.shows_both_stages(settings)
        return settings.before and can_switch

    def needs_priors(self, settings: PlotSettings) -> bool:
        is_before = self.is_before_the_data(settings)
        return self.samples_priors or is_before or self.shows_both_stages(settings)

    def shown(self, fits: Sequence[Fit], settings: PlotSettings) -> list[Fit]:
        """The fits as it shows them, which is how `make` takes them."""
        return [fit.before_the_data if self.is_before_the_data(settings) else fit for fit in fits]

    def make(self, fits: Sequence[Fit], context: PlotContext) -> list[Chart | Table]:
        if not self.is_before_the_data(context.view):
            context = context.after_the_data
        parts = (part(fits, context) for part in filter(None, (self.in_words, *self.parts)))
        return [
            with_axes_of(part, context.data.coding) if isinstance(part, Chart) else part
            for part in parts
            if part is not None
        ]


def posteriors(fits: Sequence[Fit]) -> list[Fit]:
    """All but point estimates, which have no spread."""
    return [fit for fit in fits if fit.is_posterior]


def with_priors(fits: Sequence[Fit]) -> list[Fit]:
    """All but the maximum-likelihood fit."""
    return [fit for fit in fits if fit.has_prior]


def in_columns(
    name: str,
    title: str,
    column: Callable[[Fit, PlotContext], list[Plot]],
    fits: Sequence[Fit],
    context: PlotContext,
    **options: Any,
) -> Chart:
    """A chart with a column for each fit. `column` gives one fit's plots, from the top down."""
    columns = [context.once(column, fit) for fit in fits]
    rows = itertools.zip_longest(*columns, fillvalue=Plot(height=0))
    plots = [plot for row in rows for plot in row]
    headings = [fit.title for fit in fits]
    return Chart(name, title, plots, max(len(fits), 1), headings=headings, **options)


VIEWS: Registry[View] = listed_in("_plots", "views")
