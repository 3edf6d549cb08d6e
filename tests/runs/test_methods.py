"""Each method of inference reports on itself honestly, and its runs can be saved and compared."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest

import priorscope
from priorscope._analysis import judge
from priorscope._inference import State, describe, new_model, standing_from
from priorscope._inference.approximate.equivalent_modes import log_equivalent_modes
from priorscope._posterior import LOG_LIKELIHOOD

pytestmark = pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")

RNG = np.random.default_rng(0)
X = np.linspace(-3, 3, 80)
TWO_STEPS = {"x": X, "y": np.tanh(4 * X + 6) - np.tanh(3 * X - 4) + RNG.normal(0, 0.1, 80)}
LINE = {"x": X, "y": 2 * X + RNG.normal(size=80)}
MAXIMUM = {"inference": "maximum-likelihood"}


def test_maximum_likelihood_is_least_squares_with_no_band_and_no_chains(tmp_path):
    priorscope.fit(LINE, **MAXIMUM, hidden=0).save(tmp_path / "run.nc")
    result = priorscope.load(tmp_path / "run.nc")
    line, (squares,), *_ = np.polyfit(X, LINE["y"], 1, full=True)
    table = result.predict({"x": [1.0]})
    assert table["y", "mean"].item() == pytest.approx(np.polyval(line, 1), abs=1e-4)
    assert table["y"][["lower", "upper"]].isna().all(axis=None)
    plain = json.loads(json.dumps(result.to_dict(table), allow_nan=False))
    (sigma,) = plain["hyperparameters"]
    assert sigma["median"] == pytest.approx(math.sqrt(squares / 80), rel=1e-5)
    assert [sigma[name] for name in ("lower", "upper", "rhat", "ess")] == [None] * 4
    assert (plain["converged"], plain["approximate"], plain["inference"]) == (
        True,
        False,
        "maximum-likelihood",
    )
    assert (result.rhat, result.ess, result.tail_ess) == (None, None, None)
    assert "R-hat" not in result.summary(table).tables["facts"].to_string()
    assert not result.report().tables["fit"]["mark"].eq("band").any()


def test_what_needs_a_posterior_is_refused_for_maximum_likelihood():
    result = priorscope.fit(LINE, **MAXIMUM, hidden=0)
    for ask in result.importance, result.checks, result.sensitivity, lambda: result.effect("x"):
        with pytest.raises(priorscope.PriorscopeError, match="gives one curve"):
            ask()
    with pytest.raises(priorscope.PriorscopeError, match="gives no evidence"):
        result.evidence()
    with pytest.raises(priorscope.PriorscopeError, match="Use k-fold"):
        priorscope.compare([result], cv="loo")


def test_maximum_likelihood_can_be_ranked_by_k_fold():
    results = [
        priorscope.fit(TWO_STEPS, **MAXIMUM, hidden=0),
        priorscope.fit(TWO_STEPS, prior="gaussian", hidden=3),
    ]
    comparison = priorscope.compare(results, cv="kfold", folds=2)
    assert comparison.models["elpd"].idxmin() == "Maximum likelihood, linear"
    json.dumps(comparison.to_dict(), allow_nan=False)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (MAXIMUM | {"prior": "ard"}, "takes no prior"),
        (MAXIMUM | {"residual": "t"}, "only the default residual"),
        (MAXIMUM | {"hidden": 21}, "at most 20 hidden units"),
        ({"inference": "mcmc", "prior": "mackay"}, "has a method of its own"),
    ],
)
def test_a_method_refuses_what_it_is_not_defined_for(options, words):
    with pytest.raises(priorscope.PriorscopeError, match=words):
        priorscope.fit(LINE, **options)


def test_mackays_widths_have_no_intervals_and_his_draws_no_chains():
    result = priorscope.fit(TWO_STEPS, prior="mackay", ess=700)
    found = result.hyperparameters()
    assert found["median"].notna().all() and found[["lower", "upper", "rhat", "ess"]].isna().all(
        axis=None
    )
    assert (result.converged, result.rhat, result.to_dict()["approximate"]) == (True, None, True)
    drawn = result.draws({"x": [0.0]})
    assert drawn.sizes["chain"] == 1 and drawn.sizes["draw"] >= 700
    assert "diverging" not in result.to_arviz()["sample_stats"]


@pytest.mark.parametrize(
    ("limit", "options"),
    [
        ("approximate.modes.MOST_ROUNDS", {"prior": "mackay"}),
        ("approximate.ascent.MOST_ROUNDS", {"inference": "mean-field"}),
        ("maximum_likelihood.MOST_ITERATIONS", MAXIMUM),
    ],
)
def test_a_search_that_stops_at_its_limit_says_so(monkeypatch, tmp_path, limit, options):
    monkeypatch.setattr(f"priorscope._inference.{limit}", 2)
    priorscope.fit(TWO_STEPS, **options).save(tmp_path / "run.nc")
    result = priorscope.load(tmp_path / "run.nc")
    assert (result.finished, result.converged, "limit" in result.message) == (True, False, True)
    assert any("limit" in note for note in result.report().notes)


@pytest.mark.parametrize(
    ("hidden", "activation", "modes"),
    [(2, "tanh", 2 * 2**2), (2, "logistic", 2), (0, "tanh", 1)],
)
def test_laplaces_evidence_counts_the_equivalent_modes(hidden, activation, modes):
    result = priorscope.fit(TWO_STEPS, prior="mackay", hidden=hidden, activation=activation)
    added = result.evidence().log - result.to_dict()["objective"]
    assert added == pytest.approx(math.log(modes), abs=1e-9)


def test_each_layer_multiplies_the_equivalent_modes():
    model = priorscope.fit(LINE, prior="mackay", hidden=0)._snapshot.model
    model = new_model(model.data, replace(model.settings, hidden=3, layers=2))
    weights = np.arange(1.0, model.layout.size + 1)
    found = log_equivalent_modes(model, weights, 10 * np.eye(len(weights)))
    assert found == pytest.approx(2 * math.log(6 * 2**3))


def test_idle_units_and_twins_add_no_modes():
    model = priorscope.fit(LINE, prior="mackay", hidden=0)._snapshot.model
    model = new_model(model.data, replace(model.settings, hidden=5))
    units = np.array([[1, 2, 3], [4, 5, 6], [-4, -5, -6], [0, 0, 0], [0, 0, 0.001]])
    weights = np.hstack([units[:, :2].ravel(), 0, units[:, 2]])
    found = log_equivalent_modes(model, weights, 10 * np.eye(16))
    # Five places for one unit, two twins and two idle ones, and a sign for each of three in use.
    assert found == pytest.approx(math.log(120 / 2 / 2 * 2**3))


@pytest.mark.long
def test_with_its_modes_counted_it_is_near_the_sampled_evidence_at_the_same_widths():
    result = priorscope.fit(TWO_STEPS, prior="mackay", hidden=2)
    chosen = result.hyperparameters()["median"].droplevel(0)
    widths = {label.replace(" ", "_"): f"{value:.6g}" for label, value in chosen.items()}
    widths["noise"] = f"{float(widths.pop('all_rows')) / np.std(TWO_STEPS['y']):.6g}"
    sampled = priorscope.fit(TWO_STEPS, prior="gaussian", hidden=2, widths=widths).evidence(
        effort=4
    )
    # One mode alone would be log 8 too low, so the answer must be nearer the truth than that.
    assert result.evidence().log == pytest.approx(sampled.log, abs=math.log(8) / 2)


def test_divergences_are_where_arviz_expects_them():
    options = {
        "prior": "gaussian",
        "hidden": 0,
        "sampler": "hmc",
        "warmup": 0,
        "max_iterations": 64,
    }
    for step, share in (0.001, 0), (5, 1):
        statistics = priorscope.fit(LINE, **options, step_size=step).to_arviz()["sample_stats"]
        assert statistics["diverging"].dtype == bool and statistics["diverging"].mean() == share


def test_chains_that_mix_badly_in_the_tails_do_not_converge():
    run = priorscope.fit(LINE, prior="gaussian", hidden=0)._snapshot
    assert run.converged and run.check.tail_ess >= 400
    rng = np.random.default_rng(0)
    draws = np.zeros((4, 512, run.model.blocks.width))
    draws[..., LOG_LIKELIHOOD] = rng.normal(size=(4, 512))
    bias = rng.normal(size=(4, 512))
    for chain in bias:  # its lowest values come in two long stretches, one in each half
        for half in chain[:256], chain[256:]:
            lowest = half.argsort()[:13]
            half[:] = np.insert(np.delete(half, lowest), 100, half[lowest])
    draws[..., 0] = bias
    check = judge(run.model, draws, 400)
    assert check.rhat <= 1.01 and check.ess >= 400 > check.tail_ess and not check.passes(400)
    unfinished = replace(run, state=State.TIMED_OUT, standing=standing_from(check, run))
    assert "in the tails" in describe(unfinished)
