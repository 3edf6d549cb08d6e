"""What is said of beliefs and of priors, where the truth is known."""

import json

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

import priorscope
from priorscope._analysis import Pair, Traits, correlations
from priorscope._api.fitting import recipe
from priorscope._inference import matched_beliefs, new_model, prior_curves
from priorscope._settings import ModelSettings
from support import plain as formulas
from support import prior_draws as plain
from support.conflicts import verdicts

TRUE = ["increasing", "convex", "above 0", "x=0.75: 0.8 to 1.2", "x=0.3 vs x=0.1: -0.1 to 0.1"]
FALSE = ["decreasing", "concave", "below 1", "x=0.75: 1.8 to 2.2", "x=0.9 vs x=0.1: below 0.5"]
SETS = 60


def truth(x):
    """Level, and then straight. So it lies on the very edge of each true belief about its shape."""
    return 4 * np.maximum(x - 0.5, 0)


def found(table, texts):
    return verdicts(priorscope.fit(table, prior="gaussian", hidden=4), texts)


def test_true_beliefs_are_seldom_flagged_and_false_ones_nearly_always():
    rng = np.random.default_rng(0)
    x = rng.random((SETS, 50))
    tables = [{"x": own, "y": truth(own) + rng.normal(0, 0.25, 50)} for own in x]
    rows = [found(table, TRUE + FALSE) for table in tables]
    flagged = np.sum([[verdict.is_conflict for verdict in row] for row in rows], axis=0)
    doubted = ["lean against" in verdict.sentence for row in rows for verdict in row[: len(TRUE)]]
    assert np.mean(doubted) < 0.05
    assert flagged[: len(TRUE)].max() <= stats.binom.ppf(0.999, SETS, 0.05)
    assert flagged[: len(TRUE)].mean() < 0.05 * SETS
    assert flagged[len(TRUE) :].min() > 0.9 * SETS


def test_a_probability_that_does_not_depend_on_the_input_conflicts_with_neither_direction():
    rng = np.random.default_rng(0)
    tables = [{"x": rng.random(100), "y": rng.random(100) < 0.3} for _ in range(SETS // 2)]
    rows = [found(table, ["increasing", "decreasing"]) for table in tables]
    assert np.mean([verdict.is_conflict for row in rows for verdict in row]) < 0.05


def test_data_lean_against_a_belief_before_they_conflict_with_it():
    rng = np.random.default_rng(0)
    table = {"group": np.repeat(["a", "b"], 200), "y": rng.normal(np.repeat([0, 1], 200), 3)}
    result = priorscope.fit(table, prior="gaussian", hidden=0, ess=2000)
    draws = result.draws({"group": ["b"]}).to_numpy().ravel()
    slight = 0.02 * table["y"].std()
    ceilings = [draws.mean() - slight - sds * draws.std() for sds in (1, 2.6, 4)]
    agreeing, leaning, conflicting = verdicts(result, [f"below {at}" for at in ceilings])
    assert agreeing.sentence == "The data do not conflict with it."
    assert "lean against" in leaning.sentence and "at group = b" in leaning.sentence
    assert (leaning.is_conflict, conflicting.is_conflict) == (False, True)


@pytest.mark.parametrize("belief", ["decreasing in x for side=left", "below -0.5 when side=left"])
def test_a_belief_about_one_group_leaves_the_other_free(belief):
    rng = np.random.default_rng(0)
    x = rng.random(120)
    table = {"x": x, "side": ["left", "right"] * 60, "y": x + rng.normal(0, 0.3, 120)}
    options = {"prior": "gaussian", "hidden": 4, "warmup": 200, "max_iterations": 256}
    result = priorscope.fit(table, beliefs=[belief], **options)
    left, right = (
        result.predict({"x": [0.1, 0.9], "side": [side] * 2})["y", "mean"].to_numpy()
        for side in ("left", "right")
    )
    assert left[1] < left[0] + 0.01 if "decreasing" in belief else left.max() < -0.48
    assert right[1] > right[0] + 0.3 and right[1] > 0.5


@pytest.fixture(scope="module")
def crash():
    beliefs = [
        "increasing from 5 to 30",
        "time_ms=50: 20 to 40",
        "above -300",
        "falls from 70 to 80",
    ]
    return priorscope.fit("motorcycle", prior="gaussian", hidden=4, beliefs=beliefs)


def test_the_account_of_each_belief(crash):
    table = crash.beliefs()
    assert table["conflict"].tolist() == [True, True, False, False]
    assert (table["kept"].iloc[[0, 2, 3]] > 0.97).all()
    assert table["plain_kept"].iloc[0] == 0 and table["plain_kept"].iloc[2] > 0.99
    rising, interval, _, beyond = table["sentence"]
    assert rising.startswith(
        "The data conflict with it: without beliefs, acceleration_g falls by 1"
    )
    assert beyond.startswith("No data lie in its stretch")
    assert "the prior gives" in interval
    asked = table.iloc[1]
    assert (asked["asked_lower"], asked["asked_upper"]) == (20, 40)
    band = crash.predict({"time_ms": [50]}).to_numpy()[0, 1:]
    np.testing.assert_allclose(asked[["posterior_lower", "posterior_upper"]].tolist(), band, atol=1)
    records = json.loads(json.dumps(crash.to_dict(), allow_nan=False))["beliefs"]
    assert [record["sentence"] for record in records] == table["sentence"].tolist()


def crash_prior(times, size=40_000, hidden=4):
    """The Gaussian prior's curves, as (draws, times), with the data's times and accelerations."""
    rows = priorscope.fit("motorcycle", hidden=0, max_iterations=1).data
    x, y = rows["time_ms"].to_numpy(), rows["acceleration_g"].to_numpy()
    inputs = ((x if times is None else np.asarray(times)) - x.mean())[:, None] / x.std()
    draws = plain.network(plain.gaussian_layer, hidden)(np.random.default_rng(1), size, inputs, 1)
    return y.mean() + y.std() * draws[..., 0], x, y


def test_the_plain_priors_probabilities_are_those_of_its_own_draws(crash):
    curves, _, y = crash_prior([*np.linspace(5, 30, 33), 50])
    breaches = (np.diff(curves[:, :33]) / y.std() * 32).clip(max=0)
    expected = [
        np.exp(-0.5 * np.mean((breaches / 0.01) ** 2, axis=1)).mean(),
        np.mean((curves[:, 33] > 20) & (curves[:, 33] < 40)),
    ]
    for found, share in zip(crash.beliefs()["prior_probability"], expected, strict=False):
        assert abs(found - share) < 4 * np.sqrt(share * (1 - share) * (1 / 4096 + 1 / 40_000))


def test_a_belief_that_holds_along_some_rows_is_reported_where_it_breaks_at_others():
    rng = np.random.default_rng(0)
    a, b, c = rng.normal(size=(3, 200))
    table = {"a": a, "b": b, "c": c, "y": a + b + c}
    options = {"prior": "gp", "data_weight": 0, "beliefs": ["increasing in a from 0 to 0.5"]}
    widths = {"scale": "1", "relevance": "1::1000"}
    few = {name: column[:40] for name, column in table.items()}
    account = priorscope.fit(few, widths=widths, max_iterations=64, warmup=64, **options).beliefs()
    assert account["kept"].item() > 0.95
    assert account["broken_elsewhere"].item() > 0.5  # a process is free away from its points
    assert account["conflict"].isna().all()


def size_and_length(curves, slopes):
    sizes = curves.std(axis=1)
    return np.median(sizes), np.median(sizes / np.sqrt(np.mean(slopes**2, axis=1)))


def test_a_priors_traits_are_those_of_its_own_draws():
    data, settings, _ = recipe("motorcycle", {"prior": "gaussian", "hidden": 4})
    traits = Traits.of(prior_curves(data, settings), 0, "time_ms", data.medians[None])
    curves, x, y = crash_prior(None)
    slopes = (crash_prior(x + 0.01)[0] - curves) / 0.01
    np.testing.assert_allclose([traits.size, traits.length], size_and_length(curves, slopes), 0.05)
    noise = y.std() * plain.sampled_width(np.random.default_rng(0), 0.05, 0.5, len(curves))
    explained = curves.var(axis=1)
    assert abs(traits.r_squared - np.median(explained / (explained + noise**2))) < 0.02
    rises = np.diff(crash_prior(np.linspace(x.min(), x.max(), 33))[0])
    monotone = np.mean((rises >= 0).all(axis=1) | (rises <= 0).all(axis=1))
    assert abs(traits.monotone - monotone) < 4 * np.sqrt(0.25 / 4096)
    assert f"varies by {traits.size:.0f}, and changes over a distance of" in traits.sentence(data)


def test_a_line_is_always_monotone_and_as_long_as_its_input_is_wide():
    data, settings, _ = recipe("ripley", {"prior": "gaussian", "hidden": 0, "inputs": "x1"})
    traits = Traits.of(prior_curves(data, settings), 1, "x1", data.medians[None])
    x = data.input_scale.apply(data.train.inputs)
    logits = plain.network(plain.gaussian_layer, 0)(np.random.default_rng(0), 20_000, x, 1)
    assert traits.monotone == 1
    assert abs(traits.near_certain - np.mean(expit(abs(logits)) > 0.99)) < 0.02
    data, settings, _ = recipe("motorcycle", {"prior": "gaussian", "hidden": 0})
    traits = Traits.of(prior_curves(data, settings), 0, "time_ms", data.medians[None])
    assert traits.length == pytest.approx(data.train.inputs.std(), rel=0.02)


def measured(result, name, output=0):
    """The median size and length of a run's own curves, over all its rows, with their errors."""
    rows = result.data[result.to_dict()["inputs"]]
    step = 0.01 * rows[name].std()
    both = np.concatenate([rows, rows.assign(**{name: rows[name] + step})])
    draws = result.draws(dict(zip(rows, both.T, strict=True)), most_draws=1000).to_numpy()
    curves, moved = np.split(draws[..., output].reshape(-1, len(both)), 2, axis=1)
    sizes = curves.std(axis=1)
    slopes = np.sqrt(np.mean(((moved - curves) / step) ** 2, axis=1))
    figures = np.log([sizes + 1e-300, (sizes + 1e-300) / (slopes + 1e-300)])
    # A median's error, from these draws and from the like number on which the scales were solved.
    errors = 1.25 * stats.iqr(figures, axis=1, scale="normal") * np.sqrt(2 / min(result.ess, 400))
    return np.median(figures, axis=1), errors


@pytest.mark.parametrize(
    "options",
    [
        *({"prior": name} for name in ("gaussian", "student-t", "ard", "horseshoe")),
        *({"prior": name} for name in ("muller-rios-insua", "flat", "jeffreys", "gp", "logistic")),
        {"prior": "gaussian", "hidden": "inf"},
        {"prior": "gaussian", "transform": "log"},
    ],
    ids=str,
)
def test_a_stated_size_and_length_are_those_of_the_priors_draws(options, tmp_path):
    priorscope.Prior("logistic", distributions={"input_weights": stats.logistic()})
    x = np.random.default_rng(0).uniform(0, 40, 50)
    table = {"x": x, "y": 100 + 30 * np.sin(x / 5)}
    beliefs = ["varies by 10", "changes over x=7"]
    result = priorscope.fit(table, beliefs=beliefs, data_weight=0, **options)
    figures, errors = measured(result, "x")
    assert (abs(figures - np.log([10, 7])) < 4 * errors).all()
    result.save(tmp_path / "run.nc")
    reopened = priorscope.load(tmp_path / "run.nc")
    assert reopened._snapshot.model.settings.gains == result._snapshot.model.settings.gains
    assert reopened.predict(table).equals(result.predict(table))


def test_two_inputs_can_each_have_a_length():
    beliefs = ["varies by 15%", "changes over x1=1.5", "changes over x2=0.2"]
    result = priorscope.fit("ripley", prior="gaussian", hidden=8, beliefs=beliefs, data_weight=0)
    for name, length in ("x1", 1.5), ("x2", 0.2):
        figures, errors = measured(result, name, output=1)
        assert (abs(figures - np.log([0.15, length])) < 4 * errors).all()


def test_matched_priors_have_one_size_and_one_length():
    data = recipe("iris", {"inputs": "sepal_length"})[0]
    models = [ModelSettings(name) for name in ("flat", "gaussian", "hierarchical")]
    texts = tuple(matched_beliefs(data, models, 2, "sepal_length"))
    found = []
    for model in models:
        settings = new_model(data, model.with_values({"beliefs": texts})).settings
        traits = Traits.of(prior_curves(data, settings), 2, "sepal_length", data.medians[None])
        found.append([traits.size, traits.length])
    np.testing.assert_allclose(found, [found[1]] * 3, rtol=0.1)


def test_correlations_are_a_gaussians_own_and_a_small_network_is_told_from_it():
    rng = np.random.default_rng(0)
    x = np.linspace(-2, 2, 9)[:, None]
    expected = formulas.process_covariance(x, x, 1, 0.7)
    values = rng.multivariate_normal(np.zeros(9), expected, 4000).T
    np.testing.assert_allclose(correlations(values), expected, atol=4 / 4000**0.5)
    np.testing.assert_allclose(correlations(np.exp(3 * values)), correlations(values))
    gaussians = rng.normal(size=(300, 2, 400))
    assert np.mean([Pair.of(*pair, worth=400).is_gaussian for pair in gaussians]) > 0.99
    for hidden, is_gaussian in (2, False), (300, True):
        curves = plain.network(plain.gaussian_layer, hidden)(rng, 2000, x[[4, 6]], 1)[..., 0]
        assert Pair.of(*curves.T, worth=2000).is_gaussian == is_gaussian
