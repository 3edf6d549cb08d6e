"""Charts that must stay readable: many runs, levels, classes or chains, and unusual ranges."""

import re

import numpy as np
import pandas as pd
import pytest

import priorscope
from priorscope._errors import so_many
from priorscope._plots import VIEWS
from priorscope._plots.chart import Shape
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._session.view_settings import TABS
from priorscope_dashboard._views.cards import confusion_tables
from priorscope_dashboard._views.status import status_of
from support.session import opened, settle, uploaded

FEW = {"max_iterations": 32, "warmup": 40}
RNG = np.random.default_rng(0)


@pytest.fixture
def page():
    sessions = []

    def open_with(table=None, **settings):
        sessions.append(session := opened(PageSettings().changed(**FEW | settings)))
        if table is not None:
            uploaded(session, "table.csv", table.to_csv(index=False).encode())
        settle(session)
        return session

    yield open_with
    for session in sessions:
        session.close()


def first_chart(session):
    state = session.state
    view = VIEWS[state.settings.view.tab]
    return view.make(view.shown(state.fits(), state.settings.view), state.context)[0]


def marks_of(plot, shape):
    return [mark for mark in plot.marks if mark.shape is shape]


def test_an_overlay_of_five_priors_has_their_means_and_the_widths_of_their_bands(page):
    priors = ["flat", "gaussian", "laplace", "hierarchical", "ard"]
    session = page(source="motorcycle", priors=priors, layout="overlay", maximum_likelihood=False)
    means, widths = first_chart(session).plots
    assert not marks_of(means, Shape.BAND)
    for plot in means, widths:
        assert len({mark.colour for mark in marks_of(plot, Shape.LINE)}) == 5
    session.state.change(priors=["flat"])
    settle(session)
    (band,) = marks_of(first_chart(session).plots[0], Shape.BAND)
    np.testing.assert_allclose(widths.marks[0]["y"], band["upper"] - band["lower"])


def test_at_a_weight_of_zero_the_axes_hold_the_band(page):
    """At the usual bound of 20, the true band ends about where the axes stop widening."""
    session = page(
        source="motorcycle", priors=["flat"], bound=10, data_weight=0, maximum_likelihood=False
    )
    plot = first_chart(session).plots[-1]
    (band,) = marks_of(plot, Shape.BAND)
    low, high = plot.y_range
    assert low <= band["lower"].min() < -500 and 500 < band["upper"].max() <= high


def test_the_colours_of_band_widths_span_what_is_shown(page):
    session = page(source="robot-arm", inputs=None, priors=["gp"], layout="map")
    image = first_chart(session).plots[-1].marks[0]
    assert 0.5 * image.limits[1] < image["value"].max() <= image.limits[1]


def test_each_of_64_chains_has_a_line_of_ranks(page):
    ranks = first_chart(page(priors=["gaussian"], chains=64, tab="diagnostics")).plots[0]
    assert len(marks_of(ranks, Shape.FAINT)) == 64


def test_every_logarithmic_axis_has_labelled_ticks(page):
    chart = first_chart(page(source="motorcycle", priors=["ard"], tab="hyperparameters"))
    logarithmic = [plot for plot in chart.plots if plot.log_x]
    assert len(logarithmic) >= 2
    for plot in logarithmic:
        low, high = plot.limits[0]
        assert sum(low <= place <= high and bool(text) for place, text in plot.ticks[0].items()) > 1


def test_every_level_is_named_however_many_there_are(page):
    towns = [f"town {number}" for number in range(30)]
    table = pd.DataFrame({"town": towns * 5, "x": RNG.normal(size=150), "y": RNG.normal(size=150)})
    session = page(table, priors=["gaussian"], hidden=0)
    session.state.change(x_input="town")
    assert sorted(first_chart(session).plots[-1].ticks[1].values()) == sorted(towns)
    session.state.change(x_input="x", by="town")
    titles = [plot.title for plot in first_chart(session).plots]
    assert sorted(titles) == sorted(f"town = {town}" for town in towns)


@pytest.mark.parametrize("columns", [1, 5])
def test_a_confusion_table_names_every_class_and_counts_every_row(page, columns):
    classes = [f"kind {letter}" for letter in "abcdefghijkl"]
    table = pd.DataFrame({"x": RNG.normal(size=120), "y": classes * 10})
    state = page(table, priors=["gaussian"], hidden=0).state
    html = confusion_tables(state.fits(), state.context, columns)
    assert re.findall(r'scope="row">([^<]+)', html) == classes
    assert sum(map(int, re.findall(r"[>(](\d+)(?:</td>|\))", html))) == 120


def test_maximum_likelihood_diverges_only_where_there_is_no_maximum(page):
    def state_on(labels):
        session = page(pd.DataFrame({"x": np.arange(40.0), "y": labels}), priors=[], hidden=0)
        session.state.change(maximum_likelihood=True)
        return status_of(settle(session)["maximum-likelihood"]).state

    assert state_on(["a"] * 20 + ["b"] * 20) == "Diverges"
    assert state_on(["a", "a", "b", "a"] * 5 + ["b", "b", "a", "b"] * 5) == "Ready"


def test_the_few_draws_beside_a_posterior_are_the_priors_own(page):
    """At the mean input, a linear model with no data is its Gaussian bias."""
    session = page(source="motorcycle", priors=["gaussian"], hidden=0, maximum_likelihood=False)
    rows = session.state.data.train
    draws = marks_of(first_chart(session).plots[0], Shape.DRAW)
    heights = [np.interp(rows.inputs.mean(), draw["x"], draw["y"]) for draw in draws]
    standardised = (heights - rows.outputs.mean()) / (2 * rows.outputs.std())
    assert len(set(heights)) == 24
    assert 7.5 < np.sum(standardised**2) < 53.5  # chi-squared, from 0.05% to 99.95%


def test_a_view_has_one_name_on_the_page_in_links_and_in_the_library():
    assert all(title.lower() == name for name, title in TABS.items())
    result = priorscope.fit("motorcycle", prior="ard", hidden=0, **FEW)
    with pytest.raises(priorscope.PriorscopeError, match="Choose from") as refusal:
        result.plot("nothing")
    assert all(f"'{name}'" in str(refusal.value) for name in VIEWS)


def test_one_of_a_thing_is_singular():
    assert [so_many(count, "row") for count in (0, 1, 1200)] == ["0 rows", "1 row", "1,200 rows"]


@pytest.mark.parametrize("name", ["fit", "compare"])
def test_help_leads_with_an_example_and_a_dozen_options(command, capsys, name):
    with pytest.raises(SystemExit):
        command(name, "--help")
    before, after = capsys.readouterr().out.split("what most people need:\n")
    assert f"  priorscope {name} " in before and len(before.splitlines()) < 20
    assert 10 <= len(re.findall(r"^  --", after.partition("\n\n")[0], re.M)) <= 12
