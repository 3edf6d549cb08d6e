"""A run that is not reliable says so in every file, and unfinished work names no winner."""

import io
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import priorscope
from priorscope._papers.base import REPRODUCTIONS, Effort, with_troubles
from priorscope._plots import Findings, drawing, number_files
from priorscope._plots.view import VIEWS
from priorscope._studies import Outcome
from priorscope_dashboard._session.settings import PageSettings
from priorscope_dashboard._views.cards import confusion_tables, run_cards
from support.session import exported, opened, settle
from support.waiting import eventually

RNG = np.random.default_rng(0)
X = RNG.normal(size=40)
TABLE = pd.DataFrame({"x": X, "z": RNG.normal(size=40), "y": 3 * X + RNG.normal(size=40)})
LINE = {"prior": "gaussian", "hidden": 0}


def after(iterations, cancelled=False, **options):
    run = priorscope.start(TABLE, paused=True, warmup=60, ess=6000, **LINE | options)
    run.step(iterations)
    resting = run.wait()
    run.cancel()
    return run.snapshot() if cancelled else resting


def notes_in(report):
    files = number_files(report._findings)
    frames = (pd.read_csv(io.BytesIO(content)) for content in files.values())
    return [set(frame.get("note", [""])) for frame in frames]


@pytest.fixture
def no_drawing(monkeypatch):
    monkeypatch.setattr(drawing, "draw", lambda chart, form: b"")


STUCK = {"sampler": "metropolis", "step_size": 1e-3, "max_iterations": 64}
RUNS = {
    "Not reliable (still in warm-up)": lambda: after(40),
    "Not reliable (stopped in warm-up)": lambda: after(40, cancelled=True),
    "Not reliable (still sampling)": lambda: after(200),
    "Not reliable (stopped before converging)": lambda: after(70, cancelled=True),
    "Not reliable (the chains disagree)": lambda: priorscope.fit(TABLE, **LINE, **STUCK),
    "Not reliable (iterations ran out)": lambda: priorscope.fit(
        TABLE, **LINE, ess=6000, max_iterations=1000
    ),
    "Approximate": lambda: priorscope.fit(TABLE, prior="mackay", hidden=0),
}


@pytest.mark.parametrize("words", RUNS)
def test_every_figure_and_table_of_a_run_says_so(words):
    result = RUNS[words]()
    report = result.report(*VIEWS)
    assert len(report.tables) > 8
    for part in report, result.summary(), priorscope.compare([result, result]):
        assert all(words in note for notes in notes_in(part) for note in notes)
    figure = ElementTree.fromstring(drawing.draw(report._findings.charts[0], "svg"))
    assert words in "".join(figure.itertext())
    assert words in result.plot("units").opts.get(backend="bokeh").kwargs["title"]


def test_a_converged_run_is_doubted_nowhere():
    result = priorscope.fit(TABLE, **LINE)
    for part in result.report(), result.summary(), priorscope.compare([result, result]):
        assert not any("reliable" in note for notes in notes_in(part) for note in notes)


def test_warm_up_draws_give_no_scores():
    warming, stopped, later = after(40), after(40, cancelled=True), after(200)
    assert "hyperparameter-summary" in later.summary().tables
    assert later.report().tables["runs"].columns.str.contains("Training").any()
    assert list(warming.summary().tables) == ["facts"]
    assert "Training rows" not in warming.summary().tables["facts"].to_numpy()
    assert not warming.report().tables["runs"].columns.str.contains("Training").any()
    comparison = priorscope.compare({"early": stopped, "late": priorscope.fit(TABLE, **LINE)})
    assert comparison.ruling == "not-converged"
    assert comparison.models["elpd"].isna().tolist() == [True, False]
    assert "differences" not in comparison.tables


def test_a_comparison_names_no_winner_while_a_run_is_sampling():
    poor = priorscope.fit(TABLE, inputs=["z"], **LINE)
    assert priorscope.compare({"a": after(600, cancelled=True), "b": poor}).provisional_winner
    comparison = priorscope.compare({"a": after(600), "b": poor})
    assert (comparison.winner, comparison.provisional_winner) == (None, None)
    assert comparison.verdict == "No verdict yet. a is still sampling."


def test_each_figure_of_a_sweep_names_its_unreliable_runs():
    options = {"priors": "gaussian", "hidden": 0, "sweep": {"data_weight": [1, 2]}} | STUCK
    comparison = priorscope.compare(TABLE, follow="x", **options)
    assert {"sweep-data_weight", "followed-by-data_weight"} <= set(comparison.tables)
    named = "Not reliable (the chains disagree): Gaussian, weight 1; Gaussian, weight 2."
    assert all(note.startswith(named) for notes in notes_in(comparison) for note in notes)


def test_each_figure_of_a_paper_counts_its_unreliable_runs():
    report = priorscope.reproduce("figure-4", max_iterations=16)
    assert notes_in(report) == [{"Not reliable: 3 of 3 runs did not converge."}] * 2


@pytest.mark.parametrize(("rhat", "told"), [(1.3, " (highest R-hat 1.30)"), (None, "")])
def test_a_paper_gives_the_highest_rhat_only_if_every_short_run_has_one(rhat, told):
    class Results(dict):
        failures = ()

    jobs = REPRODUCTIONS["figure-4"].plan(Effort()).jobs[:2]
    outcomes = [Outcome(False, "", 16, rhat=own) for own in (1.2, rhat)]
    found = with_troubles(Findings(""), jobs, Results(zip(jobs, outcomes, strict=True)))
    assert f"before converging{told}. They" in found.warnings[0]


def test_the_pages_report_waits_for_a_run_that_is_sampling(no_drawing):
    session = opened(PageSettings().changed(source="motorcycle", priors=["gaussian"], hidden=0))
    settle(session)
    session.act("pin gaussian")
    session.state.change(data_weight=0.0001)
    settle(session)
    session.act("pin gaussian")
    session.state.change(tab="compare", priors=[])
    settle(session)
    assert b"predicts best." in exported(session, "report")["report.html"]
    session.state.change(priors=["gaussian"], data_weight=2, speed="3 a second")
    study = session.studies
    eventually(lambda: session.poll() or (study.current.shown and not study.current.is_busy))
    report = exported(session, "report")["report.html"].decode()
    assert "predicts best." not in report and "No verdict yet." in report
    assert all(b"is still sampling." in file for file in exported(session, "csv").values())
    session.close()


def test_a_card_has_no_score_in_warm_up_and_a_doubted_one_after():
    def shown(iterations):
        classes = TABLE.assign(y=np.where(TABLE["y"] > 0, "up", "down"))
        run = priorscope.start(classes, paused=True, warmup=60, ess=6000, **LINE)
        run.step(iterations)
        fit, context = run.wait()._context(["fit"], {})
        run.cancel()
        return run_cards([fit], [fit], context, False), confusion_tables([fit], context, 4)

    card, tables = shown(40)
    assert "no score until warm-up ends" in card and "<table" not in tables
    assert all("wrong" in html and "(still sampling)" in html for html in shown(200))


def test_only_the_view_in_sight_is_reported_before_the_data(monkeypatch):
    def before_the_data(tab):
        session.state.change(tab=tab)
        settle(session)
        charts.clear()
        exported(session, "report")
        assert {"fit", "checks"} <= set(charts)
        return {name for name, chart in charts.items() if "Before the data" in chart.note}

    charts = {}
    monkeypatch.setattr(drawing, "draw", lambda chart, _: charts.update({chart.name: chart}) or b"")
    settings = PageSettings().changed(source="motorcycle", priors=["gaussian"], hidden=0)
    session = opened(settings.changed(before=True, layout="columns"))
    assert before_the_data("fit") == {"fit", "traces"}
    assert len(charts["checks"].plots) > 1  # which a prior's checks never have
    assert before_the_data("checks") == {"checks"}
    assert before_the_data("diagnostics") == set()
    assert "Data" in set(charts["fit"].numbers()["series"])
    session.close()
