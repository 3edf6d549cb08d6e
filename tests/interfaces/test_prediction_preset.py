"""The preset for prediction suits itself to a table and a time, and says that it is approximate."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.stats import expon

import priorscope
from priorscope._api import recipe
from priorscope._inference import Change, remedy
from priorscope._posterior import LOG_LIKELIHOOD
from priorscope._runs import start_run
from priorscope._runs.clocks import WorkClock
from priorscope_dashboard._controls.edits import apply_edit
from priorscope_dashboard._views.status import status_of
from support.scripts import assert_view_repeats
from support.session import exported, settle

APPROXIMATE = "microcanonical sampler is approximate"
SHORT = {"warmup": 12, "max_iterations": 16, "path_length": 32}
X = np.linspace(0, 3, 60)
NOISE = np.random.default_rng(0).normal(size=60)


def settings_for(data, **options):
    return recipe(data, {"preset": "prediction", **options})[1:]


def printed(capsys):
    return " ".join("".join(capsys.readouterr()).split())


@pytest.fixture(scope="module")
def result():
    return priorscope.fit("motorcycle", preset="prediction", max_seconds=600, **SHORT)


@pytest.mark.parametrize(
    ("data", "options", "residual", "transform"),
    [
        ("motorcycle", {}, "varying", "none"),
        ("iris", {}, "normal", "none"),
        ({"x": X, "y": np.exp(2 * X + NOISE)}, {}, "varying", "log"),
        ({"x": X, "y": np.arange(60) % 7}, {"task": "counts"}, "negative-binomial", "none"),
        ("motorcycle", {"residual": "t"}, "t", "none"),
    ],
)
def test_only_the_likelihood_depends_on_the_table(data, options, residual, transform):
    model, sampler = settings_for(data, **options)
    assert (model.residual, model.transform) == (residual, transform)
    assert (model.prior, model.hidden, model.layers) == ("moderate-ard", 16, 3)
    assert (sampler.method, sampler.max_seconds) == ("microcanonical", 5)


def test_the_warm_up_is_cut_short_once_its_share_of_the_time_has_gone(monkeypatch):
    """The clock stands still, except that each iteration of a chain adds 1/64 of a second."""

    def step_ended(clock):
        clock.add(1 / 64)
        clock.steps -= 1

    monkeypatch.setattr(WorkClock, "seconds", property(lambda clock: clock._banked))
    monkeypatch.setattr(WorkClock, "step_ended", step_ended)
    options = {"preset": "prediction", "max_seconds": 100, "max_iterations": 16, "chains": 8}
    run = start_run(*recipe("motorcycle", options | {"path_length": 8}), chunk_seconds=0).wait()
    assert 200 < run.warmup_length < 250 and not run.is_provisional and not run.is_repeatable
    assert len(run.warmup) == run.warmup_length == run.sampling.offset
    assert np.all(run.draws[..., LOG_LIKELIHOOD] != 0)


def test_a_long_table_gets_longer_unless_a_time_is_given():
    rng = np.random.default_rng(0)
    table = {"x": rng.normal(size=30_000), "y": rng.normal(size=30_000)}
    assert 20 < settings_for(table)[1].max_seconds <= 120
    assert settings_for(table, max_seconds=3)[1].max_seconds == 3


def test_every_output_says_that_it_is_approximate(result, tmp_path, capsys):
    result.save(tmp_path / "run.nc")
    for run in result, priorscope.load(tmp_path / "run.nc"):
        run.summary().print()
        assert APPROXIMATE in run.message and APPROXIMATE in printed(capsys)
        assert run.approximate and run.to_dict()["approximate"]
        assert "Approximate" in run.hyperparameters().attrs["notes"][0]
        assert "(approximate: " in run.importance().attrs["sentence"]
        assert run.to_arviz().posterior.attrs["approximate"]
        with pytest.warns(priorscope.PriorscopeWarning, match=APPROXIMATE):
            run.predict({"time_ms": [20.0]})
            drawn = run.draws({"time_ms": [20.0]})
        assert APPROXIMATE in drawn.attrs["note"]
        drawn.to_netcdf(tmp_path / "draws.nc", engine="scipy")


def test_a_comparison_and_its_average_say_so_too(capsys):
    options = SHORT | {"max_seconds": 600, "cv": "kfold", "folds": 2}
    compared = priorscope.compare("motorcycle", preset="prediction", layers=[1, 2], **options)
    compared.print()
    assert "have not converged): Moderate ARD, varying noise" in printed(capsys)
    assert compared.verdict.endswith("All are approximate.")
    assert [model["approximate"] for model in compared.to_dict()["models"]] == [True, True]
    with pytest.warns(priorscope.PriorscopeWarning, match=APPROXIMATE):
        compared.predict({"time_ms": [20.0]})


def test_chains_as_separate_jobs_give_the_same_draws(result):
    with ThreadPoolExecutor(2) as pool:
        apart = priorscope.fit("motorcycle", preset="prediction", executor=pool, **SHORT)
    np.testing.assert_array_equal(apart._snapshot.draws, result._snapshot.draws)


def test_a_prior_alone_is_drawn_exactly_whatever_the_sampler():
    options = {"prior": "ard", "data_weight": 0, "max_iterations": 16}
    ours, exact = (
        priorscope.fit("iris", sampler=sampler, **options)
        for sampler in ("microcanonical", "tuned")
    )
    assert not ours.to_dict()["approximate"]
    np.testing.assert_array_equal(ours._snapshot.draws, exact._snapshot.draws)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"prior": "flat"}, "has a bound"),
        ({"prior": "gp"}, "a Gaussian process has none"),
        ({"prior": "gaussian", "hidden": "inf"}, "a Gaussian process has none"),
    ],
)
def test_it_refuses_what_it_cannot_move(options, cause):
    with pytest.raises(priorscope.PriorscopeError, match=cause):
        priorscope.fit("iris", sampler="microcanonical", **options)


def test_it_refuses_a_distribution_with_a_limit():
    positive = priorscope.Prior("positive", distributions={"output_weights": expon()})
    with pytest.raises(priorscope.PriorscopeError, match="limits its output_weights"):
        priorscope.fit("iris", sampler="microcanonical", prior=positive)


def test_advice_names_it_when_chains_disagree():
    run = priorscope.fit("concrete", hidden=4, warmup=0, max_iterations=128)._snapshot
    advice = remedy(run, run.check)
    assert "the preset “prediction”" in advice.sentence
    assert advice.change is Change.PREDICTION


def page_recipe(session):
    (model,) = session.state.models
    return model, session.state.settings.sampler


def test_one_click_gives_the_page_the_same_fit_and_it_follows_the_data(browser):
    session = browser.open("source=motorcycle&priors=&chains=64&activation=relu")
    session.act("prediction-preset")
    for source in "motorcycle", "ripley":
        session.state.change(source=source)
        session = browser.reload(session)
        model, sampler = settings_for(source)
        assert page_recipe(session) == (model.essential(), sampler)
    session.act("default-model")
    assert page_recipe(session) == tuple(recipe("ripley", {})[1:])


def test_another_sampler_gets_the_usual_time_back(browser):
    session = browser.open("source=ripley&priors=")
    session.act("prediction-preset")
    apply_edit(session, "set method", "hmc")
    assert page_recipe(session)[1] == recipe("ripley", {"sampler": "hmc"})[2]


def test_a_papers_preset_keeps_nothing_of_it(browser):
    after, fresh = (browser.open("source=motorcycle&priors=") for _ in range(2))
    after.act("prediction-preset")
    for session in after, fresh:
        apply_edit(session, "preset", "robot-arm")
    assert after.state.models == fresh.state.models
    assert after.state.settings.sampler == fresh.state.settings.sampler


def test_the_page_and_its_files_say_that_it_is_approximate(browser):
    session = browser.open("source=motorcycle&priors=")
    apply_edit(session, "preset", "prediction")
    session.state.change(max_seconds=600, **SHORT)
    (fit,) = settle(session).values()
    assert status_of(fit).state == "Approximate"
    assert b"pproximate" in b"".join(exported(session, "svg").values())
    assert_view_repeats(session)
