"""Several methods of inference in one tab: their columns, pins, comparisons and exports."""

import json
import re
import runpy
from functools import partial
from xml.etree import ElementTree

import pytest

from priorscope._inference import State
from priorscope._plots import report_findings
from priorscope_dashboard._controls.methods import method_section
from priorscope_dashboard._session.link import from_query, to_query
from priorscope_dashboard._session.settings import TICKED_METHODS, PageSettings
from priorscope_dashboard._views.cards import run_cards
from priorscope_dashboard._views.runs_view import RunsView
from support.session import exported, opened, settle, uploaded
from support.waiting import eventually

pytestmark = pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")

START = PageSettings().changed(
    source="two-clusters", priors=["gaussian"], hidden=3, maximum_likelihood=False, folds=2
)


@pytest.fixture
def session():
    session = opened(START.changed(methods=["deep-ensemble", "map", "mcmc"]))
    yield session
    session.close()


def test_each_method_gets_a_column_and_each_approximation_its_gap(session):
    fits = list(settle(session).values())
    titles = ["MCMC, Gaussian", "MAP (approx.), Gaussian", "Deep ensemble (approx.), Gaussian"]
    assert [fit.title for fit in fits] == titles and len({fit.colour for fit in fits}) == 3
    assert all(fit.prior.has_curve for fit in fits)
    cards = run_cards(fits[2:], fits, session.state.context, False)
    assert "as MCMC&#39;s between the clusters" in cards and ">Approximate<" in cards
    files = exported(session, "csv")
    assert b"between the clusters" in files["gaps.csv"] and b"start 8" in files["traces.csv"]
    session.state.change(methods=["deep-ensemble"])
    assert "gaps.csv" not in exported(session, "csv")
    assert settle(session)["gaussian-deep-ensemble"].snapshot.model is fits[2].snapshot.model


@pytest.mark.parametrize(
    ("tab", "left_out", "columns"),
    [("effects", ["MAP"], 2), ("diagnostics", ["MAP", "Deep ensemble"], 1)],
)
def test_a_view_names_the_runs_that_it_cannot_show(session, tab, left_out, columns):
    session.state.change(tab=tab)
    settle(session)
    picture = json.loads(RunsView(tab, session).prepare(6)().picture.parts)
    (note,) = [part["html"] for part in picture["parts"] if part["name"] == "left-out"]
    assert re.findall(r"<b>(.+?) \(approx", note) == left_out
    assert picture["columns"] == columns


def test_a_report_names_mcmc_beside_its_approximations(session):
    settle(session)
    runs = report_findings(session.state.fits(), session.state.context).tables[0].frame
    assert [name.split(",")[0] for name in runs["Model"]][:2] == ["MCMC", "MAP (approx.)"]


def test_an_exported_figure_of_every_method_wraps_its_columns(session):
    session.state.change(methods=TICKED_METHODS, layout="columns")
    titles = [fit.title for fit in settle(session).values()]
    figure = ElementTree.fromstring(exported(session, "svg")["fit.svg"])
    width, height = map(float, figure.get("viewBox").split()[2:])
    assert len(titles) == 7 and width < 2.5 * height
    assert set(titles) <= {text.text for text in figure.iterfind(".//{*}text")}


def test_searches_pause_and_step_with_the_chains(session):
    settle(session)
    session.state.runs.paused = True
    session.act("reset")

    def has_reached(iteration):
        session.poll()
        return all(
            fit.snapshot and fit.snapshot.iteration == iteration for fit in session.state.fits()
        )

    for iteration in 1, 2:
        eventually(partial(has_reached, iteration))
        assert all(
            fit.snapshot.state is State.PAUSED and fit.has_curve for fit in session.state.fits()
        )
        session.act("step")


def test_a_point_estimate_can_be_pinned_linked_saved_and_reopened(session):
    settle(session)
    (saved,) = exported(session, "run gaussian-map").values()
    session.act("pin gaussian-map")
    session.state.change(hidden=2)
    assert settle(session)["pin-1"].title == "MAP (approx.), Gaussian, 3 units"
    assert from_query(to_query(session.state.settings)) == (session.state.settings, [])
    session.act("unpin pin-1")
    session.uploads.receive("run.nc", saved)
    eventually(lambda: session.poll() or not session.uploads.is_busy)
    assert settle(session)["pin-1"].settings.inference == "map"
    assert session.state.settings.methods == ("map",)


def test_compare_and_sweep_turn_to_k_fold_and_their_scripts_repeat_them(
    session, tmp_path, monkeypatch
):
    settle(session)
    session.state.change(tab="compare")
    settle(session)
    found = session.studies.findings
    assert found.tables[0].title.startswith("2-fold") and len(found.tables[0].frame) == 3
    assert "Approximate:" in found.notes[0] and found.tables[-1].name == "gaps"
    session.state.change(tab="sweep", swept="members", sweep_values=[2, 3])
    session.act("launch")
    settle(session)
    ranking = session.studies.findings.tables[0].frame
    assert sorted(name[-9:] for name in ranking["Model"]) == ["2 members", "3 members"]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "repeat.py").write_bytes(exported(session, "script")["reproduce.py"])
    repeated = runpy.run_path("repeat.py", run_name="__main__")["comparison"]
    assert sorted(repeated.models["elpd"]) == pytest.approx(sorted(ranking["elpd"]))


def test_differences_are_taken_from_the_chosen_method(session, tmp_path, monkeypatch):
    settle(session)
    session.state.change(tab="compare", against="MAP (approx.), Gaussian")
    settle(session)
    monkeypatch.chdir(tmp_path)
    for name, content in exported(session, "script").items():
        (tmp_path / name).write_bytes(content)
    repeated = runpy.run_path("reproduce.py", run_name="__main__")["comparison"]
    for found in session.studies.findings, repeated._findings:
        (chart,) = [chart for chart in found.charts if chart.name == "differences"]
        assert chart.plots[0].marks[0].label == "MAP (approx.)"


def test_a_method_that_suits_no_ticked_prior_says_why_and_mackay_keeps_one_column():
    session = opened(START.changed(priors=["flat"], max_iterations=1))
    assert "has only a bound" in method_section(session)
    session.state.change(priors=["flat", "mackay"], methods=["mcmc", "dropout"])
    fits = settle(session)
    assert (
        list(fits) == ["flat", "flat-dropout", "mackay"]
        and "weight decay" in fits["flat-dropout"].problem
    )
    session.close()


def test_the_ticked_methods_follow_an_upload_and_wait_for_a_point_on_a_canvas(session):
    rows = "".join(f"{x},{x * x % 7}.5\n" for x in range(30))
    uploaded(session, "own.csv", f"x,y\n{rows}".encode())
    assert all(fit.has_curve for fit in settle(session).values()) and len(session.state.fits()) == 3
    session.state.change(source="canvas-curve")
    problems = [fit.problem for fit in settle(session).values() if fit.settings.inference]
    assert problems and set(problems) == {"It needs a point, so add one."}
