"""Any view of the registry: the runs' cards and charts, in as many rows as the window needs."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from priorscope._plots import (
    VIEWS,
    Chart,
    Fit,
    Plot,
    PlotContext,
    Table,
    View,
    conflicts_in,
    overlays_the_runs,
    with_priors,
)
from priorscope._settings import BEFORE_AND_AFTER
from priorscope_dashboard._browser.picture import Placed, picture_of
from priorscope_dashboard._controls.toolbars import view_controls
from priorscope_dashboard._html import render
from priorscope_dashboard._session.session import Session
from priorscope_dashboard._views.base import Shown
from priorscope_dashboard._views.cards import confusion_tables, prior_cards, run_cards

_MOST_FILLING_ROWS = 4
_COLUMNS_WITH_ASIDE = 4  # in a narrower window, the text goes below the plots


def in_rows(fits: list[Fit], most: int) -> list[list[Fit]]:
    """As few rows as will do, as even as can be."""
    size = math.ceil(len(fits) / math.ceil(len(fits) / most)) if fits else 1
    return [fits[start : start + size] for start in range(0, len(fits), size)]


def in_page_order(fits: Sequence[Fit], context: PlotContext, most: int) -> list[Fit]:
    """Maximum likelihood comes first only in Lee's own layout, with all columns in sight."""
    priors_lead = most == 1 or context.layout == BEFORE_AND_AFTER
    return sorted(fits, key=lambda fit: priors_lead and not fit.has_prior)


def _is_short(part: Chart | Table) -> bool:
    """With more rows, a chart that is squeezed into the window is too small to read."""
    return isinstance(part, Chart) and len(part.plots) <= _MOST_FILLING_ROWS * part.columns


def _across_the_page(part: Placed, most: int) -> Placed:
    content = part.content
    if isinstance(content, Chart) and most < content.columns:
        plots = [plot for plot in content.plots if plot.height]  # without the gaps that align rows
        content = replace(content, plots=plots, columns=most)
    return part._replace(content=content, columns=None)


def _side_by_side(chart: Chart, most: int) -> Chart:
    """One run's plots in rows across the page, since a projector has width to spare."""
    rows = math.ceil(len(chart.plots) / most)
    plots = [replace(plot, height=1.0) for plot in chart.plots]
    columns = math.ceil(len(plots) / rows)
    return replace(chart, plots=plots, columns=columns, height=1 / math.sqrt(rows), headings=())


def _on_one_scale(parts: list[Placed]) -> list[Placed]:
    """Bands in different rows of columns can be compared only if their axes agree."""
    if len(parts) == 1:
        return parts
    charts = [part.content for part in parts if isinstance(part.content, Chart)]
    ends: dict[int | None, list[float]] = defaultdict(list)
    for plot in (plot for chart in charts for plot in chart.plots):
        ends[plot.output] += plot.y_range or ()

    def widened(plot: Plot) -> Plot:
        if plot.output is None or not plot.y_range:
            return plot
        return replace(plot, y_range=(min(ends[plot.output]), max(ends[plot.output])))

    return [
        part._replace(content=replace(chart, plots=[widened(plot) for plot in chart.plots]))
        for part, chart in zip(parts, charts, strict=True)
    ]


@dataclass(frozen=True)
class _Frame:
    """One frame of a view, which any thread can lay out."""

    view: View
    fits: list[Fit]
    context: PlotContext
    most: int  # columns of plots that the window has room for
    guide: str
    looks_at_traces: bool  # as a lesson's step may
    has_priors: bool  # whether any is ticked
    is_presented: bool

    def cards(self, fits: list[Fit]) -> Placed:
        is_prior = self.view.is_before_the_data(self.context.view)
        html = (
            prior_cards(fits, self.context)
            if self.view.shows_priors
            else run_cards(fits, self.fits, self.context, is_prior, self.view.weighs_beliefs)
        )
        return Placed("cards", html, (0, len(fits)), [fit.key for fit in fits])

    def parts(
        self, fits: list[Fit], which: slice = slice(None), fills: bool = False
    ) -> list[Placed]:
        chosen = replace(self.view, parts=self.view.parts[which], in_words=None)
        keys = [fit.key for fit in fits]
        made = chosen.make(fits, self.context)
        if self.is_presented and self.view.shows_priors and len(fits) == 1 < self.most:
            made = [
                _side_by_side(part, self.most) if isinstance(part, Chart) else part for part in made
            ]
        return [
            Placed(
                part.name, part, (0, len(fits)), keys, fills=fills and not place and _is_short(part)
            )
            for place, part in enumerate(made)
            if not isinstance(part, Chart) or part.plots
        ]

    def _words(self, words: Table, fits: list[Fit]) -> str:
        if not self.view.weighs_beliefs:
            return render("words", table=words)
        stated = enumerate((self.context.stated or {}).items())
        places = {text: place for place, (text, is_on) in stated if is_on}
        conflicts = {fit.title: conflicts_in(fit, self.context) for fit in fits}
        return render("belief_words", table=words, places=places, conflicts=conflicts)

    def beside_text(self) -> Shown:
        """Sentences change length as a run goes on, so they stand where they can push no plot."""
        view = self.view
        reasons = {fit: view.leaves_out(fit) for fit in self.fits}
        fits = [fit for fit in self.fits if not reasons[fit]]
        most = self.most - (self.most >= _COLUMNS_WITH_ASIDE)
        rows = in_rows(fits, most)
        parts = []
        for row in rows:
            parts += [] if view.is_one_picture else [self.cards(row)]
            if not view.overlays:
                parts += self.parts(row, fills=True)
        for part in self.parts(fits, fills=view.is_one_picture) if view.overlays and fits else ():
            is_headed = isinstance(part.content, Chart) and not view.is_one_picture
            heading = part.content.title if is_headed and isinstance(part.content, Chart) else ""
            parts.append(_across_the_page(part, most)._replace(heading=heading))
        parts += [self.cards(row) for row in rows if view.is_one_picture]
        charts = [part.content for part in parts if isinstance(part.content, Chart)]
        has_room = not (self.is_presented and any(chart.columns > most for chart in charts))
        if view.in_words:
            html = self._words(view.in_words(fits, self.context), fits)
            parts.append(Placed("words", html, is_aside=has_room))
        if absent := {fit.title: reasons[fit] for fit in with_priors(self.fits) if reasons[fit]}:
            parts.append(Placed("left-out", render("left_out", reasons=absent), is_aside=has_room))
        parts.append(Placed("side", self.guide, is_aside=True))
        lead = "" if rows else render("no_runs", has_priors=self.has_priors)
        return Shown(lead, picture_of(parts, len(rows[0]) if rows else 1))

    def of_fit_view(self) -> Shown:
        context = self.context
        fits = self.fits
        rows = in_rows(fits, self.most)
        parts = []
        if overlays_the_runs(context) or not fits:
            # Above plots whose columns are classes, the cards would read as their headings.
            charts = self.parts(fits, slice(1), fills=True)
            parts += [_across_the_page(part, self.most) for part in charts]
            for row in rows:
                parts += [self.cards(row), *self._traces(row, fills=False)]
        else:
            charts = _on_one_scale([self.parts(row, slice(1), fills=True)[0] for row in rows])
            traces_fill = len(rows) == 1 and (self.looks_at_traces or not self.is_presented)
            for row, chart in zip(rows, charts, strict=True):
                parts += [self.cards(row), chart]
                parts += self._traces(row, fills=traces_fill)
        parts += [part._replace(columns=None) for part in self.parts(fits, slice(2, None))]
        parts.append(Placed("guide", self.guide))
        if not self.view.is_before_the_data(context.view):
            parts.append(Placed("tables", confusion_tables(fits, context, self.most)))
        lead = "" if rows else render("no_runs", has_priors=self.has_priors)
        return Shown(lead, picture_of(parts, len(rows[0]) if rows else 1))

    def _traces(self, row: list[Fit], fills: bool) -> list[Placed]:
        """Each under its own card. Maximum likelihood has none, and comes first or last."""
        chains = with_priors(row)
        if not chains:
            return []
        columns = row.index(chains[0]), len(chains)
        return [part._replace(columns=columns) for part in self.parts(chains, slice(1, 2), fills)]


class RunsView:
    def __init__(self, name: str, session: Session) -> None:
        self._name = name
        self._session = session
        self._guide = -1, ""  # at a revision of the state

    def prepare(self, columns: int) -> Callable[[], Shown]:
        state = self._session.state
        player = self._session.player
        view = VIEWS[self._name]
        if self._guide[0] != state.revision:
            controls = view_controls(state, view) if player.shows("views") else []
            self._guide = state.revision, render("guide", guide=view.guide, controls=controls)
        fits = in_page_order(view.shown(state.fits(), state.settings.view), state.context, columns)
        state.context.forget_all_but({fit.key for fit in fits})
        frame = _Frame(
            view,
            fits,
            state.context,
            columns,
            self._guide[1],
            looks_at_traces=bool(player.step and player.step.look_at.startswith("traces")),
            has_priors=bool(state.settings.priors),
            is_presented=state.settings.view.presenting,
        )
        return frame.of_fit_view if self._name == "fit" else frame.beside_text
