"""Any view of the registry: the runs' cards and charts, in as many rows as the window needs."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from priorscope._plots import VIEWS, Chart, Fit, PlotContext, posteriors
from priorscope_dashboard._browser.picture import Placed, picture_of
from priorscope_dashboard._controls.toolbars import view_controls
from priorscope_dashboard._html import render
from priorscope_dashboard._session.state import PageState
from priorscope_dashboard._views.base import Shown
from priorscope_dashboard._views.cards import confusion_tables, prior_cards, run_cards


def _in_rows(fits: list[Fit], most: int) -> list[list[Fit]]:
    """As few rows as will do, as even as can be."""
    each = math.ceil(len(fits) / math.ceil(len(fits) / most)) if fits else 1
    return [fits[start : start + each] for start in range(0, len(fits), each)]


def _across_the_page(part: Placed, most: int) -> Placed:
    content = part.content
    if isinstance(content, Chart):
        content = replace(content, columns=min(content.columns, most))
    return part._replace(content=content, columns=None)


class RunsView:
    def __init__(self, name: str, state: PageState) -> None:
        self._view, self._state = VIEWS[name], state
        self._guide = -1, ""  # at a revision of the state

    def prepare(self, columns: int) -> Callable[[], Shown]:
        state, view = self._state, self._view
        if self._guide[0] != state.revision:
            controls = view_controls(state, view) if state.settings.view.shows("views") else []
            self._guide = state.revision, render("guide", guide=view.guide, controls=controls)
        fits = view.shown(state.fits(), state.settings.view)
        state.context.forget_all_but({fit.key for fit in fits})
        lay_out = self._with_estimate if view.wide_parts else self._beside_guide
        lay_out = self._overlaid if view.overlays else lay_out
        return partial(lay_out, fits, state.context, columns, self._guide[1])

    def _cards(self, fits: list[Fit], context: PlotContext, first: int = 0) -> Placed:
        view = self._view
        is_prior = view.is_before_the_data(context.view)
        html = prior_cards(fits) if view.shows_priors else run_cards(fits, context, is_prior)
        return Placed("cards", html, (first, len(fits)), [fit.key for fit in fits])

    def _placed(
        self, fits: list[Fit], context: PlotContext, which: slice, first: int = 0, **more: Any
    ) -> list[Placed]:
        parts = replace(self._view, parts=self._view.parts[which], in_words=None).make(
            fits, context
        )
        keys = [fit.key for fit in fits]
        return [Placed(each.name, each, (first, len(fits)), keys, **more) for each in parts]

    def _in_words(self, fits: list[Fit], context: PlotContext) -> list[Placed]:
        """For all the runs together, above their columns."""
        words = self._view.in_words
        return [Placed("words", words(fits, context))] if words else []

    def _overlaid(self, fits: list[Fit], context: PlotContext, most: int, guide: str) -> Shown:
        rows = _in_rows(posteriors(fits), most)
        parts = [*(self._cards(row, context) for row in rows), *self._in_words(fits, context)]
        for each in self._placed(posteriors(fits), context, slice(None)) if rows else ():
            heading = each.content.title if isinstance(each.content, Chart) else ""
            parts.append(_across_the_page(each, most)._replace(heading=heading))
        lead = "" if rows else render("no_runs")
        return Shown(
            lead, picture_of([*parts, Placed("guide", guide)], len(rows[0]) if rows else 1)
        )

    def _beside_guide(self, fits: list[Fit], context: PlotContext, most: int, guide: str) -> Shown:
        """The guide takes the first column if one is free, and otherwise comes last."""
        rows = _in_rows(posteriors(fits), most)
        first = int(0 < len(posteriors(fits)) < most)
        parts = [Placed("side", guide, (0, 1))] if first else []
        across = first, len(rows[0]) if rows else 1
        parts += [each._replace(columns=across) for each in self._in_words(fits, context)]
        for row in rows:
            parts.append(self._cards(row, context, first))
            parts += self._placed(row, context, slice(None), first)
        parts += [] if first else [Placed("guide", guide)]
        lead = "" if rows else render("no_runs")
        return Shown(lead, picture_of(parts, first + len(rows[0]) if rows else 1))

    def _with_estimate(self, fits: list[Fit], context: PlotContext, most: int, guide: str) -> Shown:
        """First the parts that maximum likelihood has too, and then those of the chains."""
        if most == 1:  # a phone shows little more than the first
            fits = sorted(fits, key=lambda fit: not fit.is_posterior)
        wide, rows = self._view.wide_parts, _in_rows(fits, most)
        parts: list[Placed] = []
        if "layout" in self._view.settings and context.layout == "overlay":
            # Above plots whose columns are classes, the cards would read as their headings.
            parts += [
                _across_the_page(each, most) for each in self._placed(fits, context, slice(wide))
            ]
            parts += [self._cards(row, context) for row in rows]
        else:
            for row in rows:
                parts += [self._cards(row, context), *self._placed(row, context, slice(wide))]
        # The guide stands below maximum likelihood, unless that has no neighbours.
        is_beside = len(rows) == 1 and len(fits) > 1
        parts += [Placed("guide", guide, (0, 1))] if is_beside else []
        for row in _in_rows(posteriors(fits), len(rows[0])):
            more = slice(wide, None), int(is_beside)
            parts += self._placed(row, context, *more, has_headings=not is_beside)
        parts += [] if is_beside else [Placed("guide", guide)]
        if "edit" in self._view.settings and not context.view.before:
            parts += [
                Placed("tables", confusion_tables(row, context), (0, len(row))) for row in rows
            ]
        return Shown("", picture_of(parts, len(rows[0])))
