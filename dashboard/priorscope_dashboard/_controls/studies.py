"""The controls above a comparison, a sweep and a reproduction."""

from collections.abc import Callable
from typing import Any

import panel as pn

from priorscope._plots import posteriors
from priorscope._registry import UTILITIES
from priorscope_dashboard._controls.binder import Binder
from priorscope_dashboard._session.state import PageState


def study_controls(binder: Binder[PageState], tab: str) -> pn.Row:
    state = binder.state

    def widget(name: str, width: int, **parameters: Callable[[], Any]) -> Any:
        return binder.widget(
            name, {"width": width, "margin": (8, 5), "sizing_mode": None}, **parameters
        )

    def utilities() -> dict[str, str]:
        return {UTILITIES[name].title: name for name in state.data.likelihood.utilities}

    if tab == "paper":
        return pn.Row(widget("study", 260))
    scoring = [
        widget("cv", 160),
        widget("folds", 90, visible=lambda: state.settings.comparison.cv == "kfold"),
        widget("utility", 210, options=utilities),
    ]
    if tab == "compare":
        return pn.Row(
            *scoring,
            widget("against", 220, options=lambda: [fit.title for fit in posteriors(state.fits())]),
        )
    return pn.Row(
        widget("swept", 180),
        widget("bounds", 210, visible=lambda: state.settings.view.swept == "bound"),
        widget("sizes", 210, visible=lambda: state.settings.view.swept != "bound"),
        *scoring,
    )
