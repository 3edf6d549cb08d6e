"""A row of weight w counts as w rows. Exposures multiply a count's mean."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import priorscope
from priorscope._analysis import held_out_cases
from priorscope._api import recipe
from priorscope._inference import bic, new_model, nic
from support.build import evaluated, target_of

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
RNG = np.random.default_rng(0)
ROWS = 21
X = RNG.normal(size=ROWS)
TABLE = pd.DataFrame(
    {
        "x": X,
        "dose": X.round(),
        "far": np.append(RNG.normal(size=ROWS - 1), 500),
        "site": np.arange(ROWS) % 2 * 1.0,
        "amount": np.exp(np.sin(2 * X) + RNG.normal(0, 0.3, ROWS)),
        "other": X + RNG.normal(0, 2, ROWS),
        "kind": np.array(["a", "b", "c"])[np.digitize(X + RNG.normal(size=ROWS), [-0.5, 0.5])],
        "events": RNG.poisson(np.exp(X + 1)),
        "days": RNG.uniform(1, 5, ROWS),
        "w": np.append(RNG.integers(0, 6, ROWS - 1), 1),
    }
)
REPEATED = TABLE.loc[TABLE.index.repeat(TABLE["w"])].reset_index(drop=True)
NUMBERS = {"target": ["amount", "other"]}
COUNTS = {"target": "events", "exposure": "days"}
# A row's cases share their jitter, so it is tiny here. Unlike rows share a dose, or a process could
# pass through every repeated row with no noise, which is a second mode.
PROCESS = {"prior": "gp", "widths": {"jitter": "0.001"}, "inputs": "dose"}
MODELS = [
    {"target": "kind", "prior": "jeffreys", "independence_limit": 1e-9},
    {"target": "kind", "prior": "reference", "hidden": 1},
    {"target": "kind", "prior": "moderate-ard", "inputs": ["x", "far"]},
    NUMBERS | {"prior": "jeffreys", "target_scale": "robust"},
    NUMBERS | {"prior": "ard", "residual": "group-t", "groups": "site"},
    {"target": "amount", "prior": "gaussian", "transform": "log"},
    COUNTS | {"prior": "jeffreys"},
    COUNTS | {"prior": "ard", "residual": "negative-binomial"},
]


def both_ways(make, options):
    options = {"inputs": "x"} | options
    return make(TABLE, options | {"row_weights": "w"}), make(REPEATED, options)


def fitted(table, options):
    return priorscope.fit(table, **options)


def model_for(table, options):
    return new_model(*recipe(table, options)[:2])


@pytest.mark.parametrize("options", MODELS, ids=str)
def test_whole_weights_give_the_density_of_repeated_rows(options):
    weighted, repeated = both_ways(model_for, options)
    rng = np.random.default_rng(1)
    points = [weighted.scattered_weights(rng) for _ in range(3)]  # clear of a singular information
    found, expected = (evaluated(target_of(model), points) for model in (weighted, repeated))
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-6, atol=1e-6)
    assert weighted.change_of_units == pytest.approx(repeated.change_of_units)


@pytest.mark.long
@pytest.mark.parametrize(
    "options",
    [
        {"target": "amount"},
        NUMBERS | {"prior": "gaussian", "hidden": 0, "residual": "group-t", "groups": "site"},
        {"target": "other", "prior": "gaussian", "residual": "varying"},
        {"target": "other", "prior": "gaussian", "hidden": "inf"},
        PROCESS | {"target": "other"},
        PROCESS | {"target": "other", "residual": "t"},
        PROCESS | {"target": "kind"},
        COUNTS | {"prior": "gaussian", "residual": "negative-binomial"},
    ],
    ids=str,
)
def test_whole_weights_give_the_posterior_and_the_scores_of_repeated_rows(options):
    results = both_ways(fitted, options)
    assert all(result.converged for result in results)
    new = {"x": [-1.0, 0.5], "dose": [-1.0, 0.5]}
    weighted, repeated = (result.draws(new).to_numpy() for result in results)
    # Two means of 400 effective draws differ with an sd of √(2/400) of the posterior's.
    gaps = (weighted.mean(axis=(0, 1)) - repeated.mean(axis=(0, 1))) / repeated.std(axis=(0, 1))
    assert abs(gaps).max() < 4 * np.sqrt(2 / 400)
    totals = [run._snapshot.model.log_likelihoods(run._snapshot.draws) for run in results]
    assert abs(totals[0].mean() - totals[1].mean()) < 4 * np.sqrt(2 / 400) * totals[1].std()
    ours, theirs = (priorscope.compare([result]).models.iloc[0] for result in results)
    error = np.hypot(ours["monte_carlo_error"], theirs["monte_carlo_error"])
    assert ours["elpd"] == pytest.approx(theirs["elpd"], abs=4 * error)
    assert ours["se"] == pytest.approx(theirs["se"], abs=4 * error)


@pytest.mark.parametrize(
    "method", [{"prior": "mackay"}, {"inference": "maximum-likelihood"}], ids=str
)
@pytest.mark.parametrize("target", [NUMBERS, COUNTS, {"target": "kind"}], ids=str)
def test_searches_find_the_same_as_with_repeated_rows(method, target):
    weighted, repeated = both_ways(fitted, method | target | {"hidden": 0})
    new = {"x": [-1.0, 0.5], "days": [1.0, 2.0]}
    with warnings.catch_warnings(action="ignore"):
        np.testing.assert_allclose(
            weighted.predict(new), repeated.predict(new), rtol=2e-3, atol=1e-4
        )


def test_the_criteria_count_cases():
    weighted, repeated = both_ways(
        fitted, NUMBERS | {"inference": "maximum-likelihood", "hidden": 0}
    )
    for criterion in bic, nic:
        assert criterion(weighted._snapshot) == pytest.approx(
            criterion(repeated._snapshot), abs=0.01
        )


def test_a_fraction_of_a_case_counts_as_that_fraction():
    halves = TABLE.assign(w=TABLE["w"] / 2)
    options = {"inputs": "x", "target": "kind", "prior": "gaussian", "row_weights": "w"}
    whole, half = model_for(TABLE, options), model_for(halves, options)
    points = np.random.default_rng(1).normal(size=(3, whole.layout.size))
    np.testing.assert_allclose(
        evaluated(target_of(half), points)[0], evaluated(target_of(whole), points)[0] / 2
    )


def test_folds_and_test_shares_part_a_rows_cases_unless_weights_are_fractions():
    options = {"target": "outcome", "row_weights": "beetles"}
    data = recipe(INPUTS / "tallies.csv", options)[0]
    held = held_out_cases(data, 10, seed=1)
    np.testing.assert_array_equal(held.sum(axis=0), data.train.weights)
    assert np.ptp(held.sum(axis=1)) <= 1 and (held > 0).sum(axis=0).min() > 1
    shared = recipe(INPUTS / "tallies.csv", options | {"test_share": 0.25})[0]
    assert shared.test.weights.sum() == round(0.25 * data.train.weights.sum())
    assert shared.train.weights.sum() + shared.test.weights.sum() == data.train.weights.sum()
    sampled = recipe(TABLE.assign(w=TABLE["days"]), {"target": "kind", "row_weights": "w"})[0]
    assert ((held_out_cases(sampled, 3, seed=1) > 0).sum(axis=0) == 1).all()


def test_k_fold_on_a_tally_agrees_with_leaving_one_case_out():
    options = {"target": "outcome", "row_weights": "beetles", "priors": "gaussian", "hidden": 0}
    loo, folds = (
        priorscope.compare(INPUTS / "tallies.csv", **options, cv=cv).models.iloc[0]
        for cv in ("loo", "kfold")
    )
    # Both lie about one unit for each of the two weights below the fit to all the cases.
    assert folds["elpd"] == pytest.approx(loo["elpd"], abs=2)
    assert folds["se"] == pytest.approx(loo["se"], rel=0.05)


def test_tallied_beetles_die_as_often_as_they_were_counted(tmp_path):
    table = pd.read_csv(INPUTS / "tallies.csv")
    result = priorscope.fit(INPUTS / "tallies.csv", target="outcome", row_weights="beetles")
    counts = table.pivot_table("beetles", "dose", "outcome", "sum")
    shares = counts["dead"] / counts.sum(axis=1)
    band = result.predict({"dose": shares.index})["dead"]
    assert ((band["lower"] < shares.to_numpy()) & (shares.to_numpy() < band["upper"])).all()
    assert (band["upper"] - band["lower"]).max() < 0.25
    assert result.checks().flags == [] and result.to_dict()["inputs"] == ["dose"]
    result.save(tmp_path / "run.nc")
    assert (
        priorscope.load(tmp_path / "run.nc").data["beetles"].tolist() == table["beetles"].tolist()
    )


def test_an_spss_file_is_weighted_as_it_says_unless_that_is_turned_off():
    path = INPUTS / "weighted.sav"
    result = priorscope.fit(path, inputs=["dose"])
    cured = result.predict({"dose": [1, 3]}).xs("mean", axis=1, level=1).iloc[:, -1]
    np.testing.assert_allclose(cured, [0.05, 0.9], atol=0.04)
    assert any("WEIGHT BY" in note for note in result.notes)
    for options in (
        {"row_weights": "none"},
        {"reading_rules": 1, "target": result.to_dict()["target"]},
    ):
        assert recipe(path, {"inputs": ["dose"]} | options)[0].train.weights is None


def test_the_weight_is_found_behind_long_texts_and_labels(tmp_path):
    pyreadstat = pytest.importorskip("pyreadstat")
    frame = pd.DataFrame(
        {"note": ["a" * 300, "b" * 20], "x": [1.0, 2], "n": [3.0, 4], "y": [0.0, 1]}
    )
    path = tmp_path / "t.sav"
    pyreadstat.write_sav(
        frame, path, column_labels=["odd", "label", "", "y"], missing_ranges={"x": [9]}
    )
    content = bytearray(path.read_bytes())
    content[76:80] = (32 + 6 + 2).to_bytes(4, "little")  # 252 and 48 bytes of text, then x, then n
    path.write_bytes(content)
    assert recipe(path, {"inputs": "x"})[0].train.weights.tolist() == [3, 4]


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        ({"w": -TABLE["days"]}, {"row_weights": "w"}, "'w' cannot be negative, but row 1 has -"),
        ({"w": 0}, {"row_weights": "w"}, "add up to 0"),
        ({"w": 1e9}, {"row_weights": "w"}, "under a billion"),
        ({"w": np.inf}, {"row_weights": "w"}, "'w' needs finite numbers"),
        ({}, {"row_weights": "kind"}, "'kind' needs finite numbers"),
        ({}, {"row_weights": "events"}, "cannot be the target"),
        ({}, {"row_weights": "weight"}, "no column 'weight'"),
        ({"w": 0.0}, {"exposure": "w"}, "'w' must be above zero"),
        ({}, {"exposure": "x"}, "is the exposure, so it is no input"),
        ({}, {"exposure": "days", "task": "regression"}, "An exposure is for counts"),
    ],
)
def test_bad_weights_and_exposures_are_named(change, options, words):
    with pytest.raises(priorscope.PriorscopeError, match=words):
        recipe(TABLE.assign(**change), {"inputs": "x", "target": "events"} | options)


@pytest.mark.parametrize("residual", ["normal", "negative-binomial"])
def test_a_counts_mean_is_its_exposure_times_the_rate(residual):
    options = COUNTS | {"inputs": "x", "prior": "gaussian", "hidden": 0, "residual": residual}
    model = model_for(TABLE, options | {"standardize": False})
    target = target_of(model)
    means = TABLE["days"] * np.exp(0.3 - 0.5 * X)
    law = stats.poisson(means)
    if residual != "normal":
        shape = np.exp(target.hyperparameters[-1])
        law = stats.nbinom(shape, shape / (shape + means))
    expected = law.logpmf(TABLE["events"]).sum()
    assert evaluated(target, [0.3, -0.5])[0].item() == pytest.approx(expected)
    draw = model.as_draw(np.append([0.3, -0.5], target.hyperparameters))
    assert model.log_likelihoods(draw) == pytest.approx(expected)


def test_visits_have_their_rates_in_any_unit_of_time(tmp_path):
    table = pd.read_csv(INPUTS / "visits.csv")
    (group,) = set(table) - {"days", "visits"}
    totals = table.groupby(group)[["visits", "days"]].sum()
    rates = (totals["visits"] / totals["days"]).to_numpy()
    for unit in 1, 86_400:
        result = priorscope.fit(
            table.assign(days=table["days"] * unit), target="visits", exposure="days"
        )
        with pytest.warns(priorscope.PriorscopeWarning, match="rate for one unit"):
            band = result.predict({group: totals.index})["visits"] * unit
        assert ((band["lower"] < rates) & (rates < band["upper"])).all()
        assert (band["upper"] < 1.4 * band["lower"]).all()
    result.save(tmp_path / "run.nc")
    month = {group: totals.index, "days": 2 * [30 * unit]}
    again = priorscope.load(tmp_path / "run.nc")
    np.testing.assert_allclose(again.predict(month)["visits"], 30 * band)
    np.testing.assert_allclose(
        again.draws(month).median(["chain", "draw"])[:, 0], 30 * band["mean"]
    )
    assert result.task == "counts" and result.checks().flags == []
