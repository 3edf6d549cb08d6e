"""Each view's chart, in its files and in HoloViews, holds all that the page shows."""

import io
import re
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import holoviews as hv
import numpy as np
import pandas as pd
import pytest
from bokeh.models import GlyphRenderer

import priorscope
from priorscope._plots.chart import Plot
from priorscope._plots.view import VIEWS
from priorscope_dashboard._session.settings import PageSettings
from support.scripts import run_script
from support.session import exported, opened, settle
from support.waiting import eventually

X = np.linspace(0, 1, 30)
TABLE = {"x": X, "z": np.cos(9 * X), "y": X**2 + 0.1 * np.random.default_rng(0).normal(size=30)}
FEW = {"max_iterations": 32, "warmup": 40}


@pytest.fixture
def page():
    sessions = []

    def open_with(**settings):
        sessions.append(opened(PageSettings().changed(**settings)))
        settle(sessions[-1])
        return sessions[-1]

    yield open_with
    for each in sessions:
        each.close()


@pytest.fixture
def arm(page):
    return page(source="robot-arm", inputs=None, priors=["ard"], left_out=[3], **FEW)


def numbers(session, name):
    return pd.read_csv(io.BytesIO(exported(session, "csv")[f"{name}.csv"]))


def texts(session, name):
    figure = ElementTree.fromstring(exported(session, "svg")[f"{name}.svg"])
    return [text.strip() for text in figure.itertext() if text.strip()]


def script_of(session):
    return run_script(exported(session, "script"))[0]


def test_an_export_has_the_new_observations_the_crosses_and_the_held_values(arm):
    arm.state.change(held={"x2": 1.25})
    table = numbers(arm, "fit")
    assert {"ARD: new observations", "ARD: 95% band", "Left out"} <= set(table["series"])
    (note,) = set(table["note"])
    assert note.endswith(": ARD. Held: x2 = 1.25.")  # after the warning on so short a run
    assert {"Where 95% of new observations fall", "Left out", note} <= set(texts(arm, "fit"))


def test_sigma_has_its_own_axis_and_every_log_axis_has_ticks(arm):
    arm.state.change(tab="hyperparameters")
    series = (
        numbers(arm, "hyperparameters").query("mark == 'spans'").groupby("plot")["series"].agg(set)
    )
    assert series["ARD: Input relevance"] == {"x1", "x2"}
    assert series["ARD: Noise σ"] == {"y1", "y2"}
    for low, high in (0.0501, 0.0502), (0.11, 0.19), (2, 9), (1e-30, 1e30):
        ticks, _ = Plot(x_range=(low, high), log_x=True).ticks
        assert 2 <= len(set(ticks.values())) <= 6 and low <= min(ticks) < max(ticks) <= high


def test_a_pin_has_its_prior_too(page):
    session = page(priors=["gaussian"], hidden=1)
    session.act("pin gaussian")
    session.state.change(hidden=2, tab="prior")
    settle(session)
    bands = numbers(session, "prior").query("mark == 'band'")
    assert set(bands["plot"]) == {
        f"Gaussian, {size}: {part}"
        for size in ("1 unit", "2 units")
        for part in ("Prior", "Posterior")
    }


def test_the_data_view_exports_the_data(page):
    session = page(priors=[], tab="data", left_out=[1])
    assert list(exported(session, "csv")) == ["data.csv"]
    expected = session.state.source.table[["sepal_length", "species"]].iloc[1:]
    assert numbers(session, "data").to_numpy().tolist() == expected.to_numpy().tolist()


@pytest.mark.parametrize("tab", ["compare", "sweep"])
def test_a_studys_script_repeats_what_is_shown(page, tab):
    session = page(priors=["flat"], bound=2, bounds=[1.5, 3], cv="kfold", folds=2, **FEW)
    session.act("pin flat")
    session.state.change(bound=4, tab=tab)
    settle(session)
    session.act("launch")
    settle(session)
    repeated, shown = script_of(session), numbers(session, "ranking")
    assert len(shown) == 2
    ranking = repeated["comparison"].tables["ranking"]
    assert list(ranking["Model"]) == list(shown["Model"])
    np.testing.assert_allclose(ranking["elpd"], shown["elpd"])


def test_a_papers_script_repeats_that_paper(page):
    session = page(priors=[], tab="paper", study="figure-1", started=True)
    repeated = script_of(session)["report"].tables["figure-1"]
    np.testing.assert_allclose(repeated["y"], numbers(session, "figure-1")["y"])


def test_a_cancelled_study_says_in_every_file_that_it_is_partial(tmp_path):
    with ThreadPoolExecutor(1) as executor:
        options = {"inputs": "sepal_length", "priors": "flat", "ess": 2000}
        study = priorscope.start_comparison(
            "iris", executor=executor, bound=[2, *range(900, 920)], **options
        )
        eventually(lambda: study.progress[0])
        study.cancel()
    for file in study.snapshot().save(tmp_path, "svg"):
        if file.name != "reproduce.py":  # which carries out the whole study
            assert re.search(r"Partial: \d+ of 21 jobs", file.read_text("utf-8")), file.name


@pytest.mark.parametrize("view", VIEWS)
def test_holoviews_draws_every_view(view):
    result = priorscope.fit(TABLE, prior="ard", **FEW)
    assert hv.render(result.plot(view), backend="bokeh").select({"type": GlyphRenderer})


def test_holoviews_has_the_numbers_that_predict_gives():
    result = priorscope.fit(TABLE, prior="ard", **FEW)
    layout = result.plot(x_input="z", held={"x": 0.2}, level=80)
    *_, band, _, _, curve = layout[0]  # the chains' lowest and highest means lie between
    expected = result.predict(pd.DataFrame({"x": 0.2, "z": curve["x"]}), level=0.8)["y"]
    np.testing.assert_allclose([curve["y"], band["lower"], band["upper"]], expected.T)
    assert hv.render(result.plot(layout="map")) and hv.render(priorscope.compare([result]).plot())
    plain = priorscope.fit("iris", prior="flat", **FEW).plot("hyperparameters")
    assert hv.render(plain) and "no hyperparameters" in plain[0].text
    with pytest.raises(priorscope.PriorscopeError, match="no input 'w'"):
        result.plot(x_input="w")


def test_the_networks_picture_is_the_draw_that_makes_the_curve():
    session = opened(
        PageSettings().changed(source="motorcycle", priors=["flat"], tab="units", **FEW)
    )
    fit, context = settle(session)["flat"], session.state.context
    session.close()
    diagram, weighted, _ = VIEWS["units"].make([fit], context)[0].plots
    model, draws = fit.sample()
    edges = {mark.label: mark for mark in diagram.marks if mark.shape == "edge"}
    for name, variable in model.variables.items():
        if name[3:] in edges:
            assert edges.pop(name[3:])["value"][0] == variable.values(draws[-1])
    assert not edges
    small = [mark["y"] for mark in diagram.marks if mark.shape == "line"]
    for own, large in zip(small, weighted.marks[:-2], strict=True):
        assert abs(np.corrcoef(own, large["y"])[0, 1]) == pytest.approx(1)


def test_before_the_data_an_export_holds_the_prior_and_says_so(page):
    table = numbers(page(priors=["gaussian"], before=True, layout="columns"), "fit")
    band = table.query("mark == 'band'")
    assert (band["upper"] - band["lower"]).mean() > 0.8
    assert set(table["note"]) == {"Before the data."} and "specks" not in set(table["mark"])
