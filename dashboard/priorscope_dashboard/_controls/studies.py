"""The controls above a comparison, a sweep and a reproduction."""

from typing import Any

import panel as pn

from priorscope._plots.sweeps import SWEPT
from priorscope._registry import REPRODUCTIONS, UTILITIES
from priorscope._settings.studies import METHODS
from priorscope_dashboard._controls.binder import Binder
from priorscope_dashboard._session.state import PageState


def _wide(width: int) -> dict[str, Any]:
    return {"width": width, "margin": (8, 5), "sizing_mode": None}


def _by_title(titles: dict[str, str]) -> dict[str, str]:
    return {title: name for name, title in titles.items()}


def study_controls(binder: Binder[PageState], tab: str) -> pn.Row:
    state = binder.state
    if tab == "paper":
        titles = {name: each.title for name, each in REPRODUCTIONS.items()}
        return pn.Row(binder.select("study", _wide(260), options=lambda: _by_title(titles)))
    scoring = [
        binder.select("cv", _wide(160), options=lambda: _by_title(METHODS)),
        binder.show(
            binder.typed("folds", **_wide(90)),
            visible=lambda: state.settings.comparison.cv == "kfold",
        ),
        binder.select(
            "utility",
            _wide(210),
            options=lambda: {
                UTILITIES[name].title: name for name in state.data.likelihood.utilities
            },
        ),
    ]
    if tab == "compare":

        def names() -> list[str]:
            return [fit.title for fit in state.fits() if fit.is_posterior]

        return pn.Row(*scoring, binder.optional("against", _wide(220), names, "the first"))
    return pn.Row(
        binder.select("swept", _wide(180), options=lambda: _by_title(SWEPT)),
        binder.show(
            binder.numbers("bounds", **_wide(210)),
            visible=lambda: state.settings.view.swept == "bound",
        ),
        binder.show(
            binder.numbers("sizes", **_wide(210)),
            visible=lambda: state.settings.view.swept != "bound",
        ),
        *scoring,
    )
