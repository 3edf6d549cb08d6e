"""The galleries from which priors and data sets are chosen, each with a computed picture."""

import functools

import numpy as np
from markupsafe import Markup

from priorscope._data import CANVASES, CATALOG
from priorscope._plots import Plot
from priorscope_dashboard._controls.form import Control, Form, Option
from priorscope_dashboard._controls.priors import prior_options
from priorscope_dashboard._html import render
from priorscope_dashboard._session.own_data import own_file_name, titles_of
from priorscope_dashboard._session.session import Session

_SIZE = np.array([160, 90])


@functools.lru_cache(64)
def as_svg(plot: Plot | None) -> Markup:
    """An empty frame stands for a picture that is still to come."""
    paths = []
    for mark in plot.marks if plot else ():
        low, high = np.transpose(plot.limits if plot else ())
        shares = (np.column_stack(mark.outline()) - low) / (high - low)
        points = [f"{x} {_SIZE[1] - y}" for x, y in (shares * _SIZE).round().astype(int)]
        is_line = mark.style.kind == "line"
        # A stroke of no length, with round ends, is a dot.
        steps = "M" + "L".join(points) if is_line else "".join(f"M{at}h0" for at in points)
        paths.append((steps, mark.colour, is_line))
    return Markup(render("thumbnail", paths=paths, size=_SIZE))


def prior_gallery(session: Session) -> str:
    state = session.state
    form = Form(state.latest)
    priors = form("priors", prior_options(state), kind="checklist")
    pictures = {
        option.value: as_svg(session.galleries.of_prior(option.value)) for option in priors.options
    }
    return render(
        "prior_gallery", priors=priors, pictures=pictures, without=form("maximum_likelihood")
    )


def source_menu(session: Session) -> Control:
    state = session.state
    own = titles_of(filter(own_file_name, [*state.kept.sources, *state.files]))
    options = [
        *(Option(name, title, "Your data") for name, title in own.items()),
        *(Option(name, entry.title, entry.heading, entry.gist) for name, entry in CATALOG.items()),
        *(Option(name, entry.title, "Draw your own") for name, entry in CANVASES.items()),
    ]
    return Form(state.latest)("source", options)


def data_gallery(session: Session) -> str:
    sources = source_menu(session)
    pictures = {
        option.value: as_svg(session.galleries.of_source(option.value))
        for option in sources.options
    }
    return render("data_gallery", sources=sources, pictures=pictures)
