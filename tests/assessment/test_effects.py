"""Effects, importance and contrasts, against known functions and sums worked out by hand."""

import numpy as np
import pandas as pd
import pytest

import priorscope
from priorscope import PriorscopeError
from priorscope._analysis import interval

RNG = np.random.default_rng(0)
ROWS = 300
A, NOISE = RNG.normal(size=(2, ROWS))
B = 0.8 * A + 0.6 * RNG.normal(size=ROWS)
KIND = RNG.choice(["low", "mid", "top"], ROWS, p=[0.5, 0.3, 0.2])
STEPS = {"low": 0.0, "mid": 0.5, "top": -0.5}
PARTS = {"a": lambda a: 3 * np.tanh(a), "b": lambda b: -0.8 * b}
TABLE = pd.DataFrame(
    {"noise": NOISE, "a": A, "b": B, "echo": A + RNG.normal(0, 0.7, ROWS), "kind": KIND}
)
TABLE["y"] = PARTS["a"](A) + PARTS["b"](B) + TABLE["kind"].map(STEPS) + RNG.normal(0, 0.15, ROWS)
FEW = {"warmup": 100, "max_iterations": 128}


@pytest.fixture(scope="module")
def network():
    return priorscope.fit(TABLE, prior="ard", hidden=3, **FEW)


@pytest.fixture(scope="module")
def line():
    return priorscope.fit(TABLE, prior="gaussian", hidden=0)


def is_within(found, truth):
    """Four posterior standard deviations."""
    return (abs(found["mean"] - truth) < found["upper"] - found["lower"]).all()


def test_effects_recover_a_known_function_of_correlated_inputs(network):
    for name, part in PARTS.items():
        found = network.effect(name)["y"]
        assert found.index.name == name and found.index[[0, -1]].tolist() == [
            TABLE[name].min(),
            TABLE[name].max(),
        ]
        assert is_within(found, part(found.index) - part(TABLE[name]).mean())
        assert (found["upper"] - found["lower"]).median() < 0.15
    found = network.effect("kind")["y"]
    assert is_within(found, found.index.map(STEPS) - TABLE["kind"].map(STEPS).mean())
    assert abs(network.effect("echo")["y", "mean"]).max() < 0.1


def test_importance_recovers_it_with_the_noise_inputs_last(network):
    found = network.importance()["y"]
    assert found.index[0] == "a" and set(found.index[-2:]) == {"noise", "echo"}
    steps = TABLE["kind"].map(STEPS).to_numpy()
    squares = {
        "a": np.mean((3 / np.cosh(A) ** 2) ** 2) * A.var(),
        "b": 0.64 * B.var(),
        "kind": steps.var(),
    }
    assert is_within(found.iloc[:3], np.sqrt(found.index[:3].map(squares)))
    assert found["upper"].iloc[3:].max() < 0.1
    assert "'a' matters most" in network.importance().attrs["sentence"]


def test_an_effect_is_apley_and_zhus_sum_where_inputs_interact():
    table = pd.DataFrame({"a": A, "b": B, "y": A * B + RNG.normal(0, 0.2, ROWS)})
    result = priorscope.fit(table, prior="gaussian", hidden=4, **FEW)
    found, curve = result.effect("a")["y", "mean"], [0.0]
    for low, high in zip(found.index[:-1], found.index[1:], strict=True):
        rows = table[table["a"].between(low, high, "both" if len(curve) == 1 else "right")]
        up, down = (result.predict(rows.assign(a=each))["y", "mean"] for each in (high, low))
        curve.append(curve[-1] + (up - down).mean())
    np.testing.assert_allclose(found, curve - np.interp(A, found.index, curve).mean(), atol=1e-9)
    central = result.effect("a")["y"].loc[-1.5:1.5]  # where the mean of b is 0.8 a
    np.testing.assert_allclose(central["mean"], 0.4 * (central.index**2 - np.mean(A**2)), atol=0.15)


def test_a_linear_models_answers_are_its_slopes(line):
    base = {"noise": 0, "a": 0, "b": 0, "echo": 0, "kind": "low"}
    draws = line.draws(pd.DataFrame([base, base | {"b": 1}, base | {"kind": "top"}])).sel(
        output="y"
    )
    slope, step = (np.ravel(draws.isel(row=row) - draws.isel(row=0)) for row in (1, 2))
    error = 4 * slope.std() / np.sqrt(400)
    assert line.importance().loc["b", ("y", "mean")] == pytest.approx(
        -slope.mean() * B.std(), abs=error
    )
    found = line.contrast({"b": [3, 2]}, {"b": 1}, level=0.5)["y"]
    assert found.index.tolist() == ["b = 3 against b = 1", "b = 2 against b = 1"]
    np.testing.assert_allclose(
        found.iloc[1], [slope.mean(), *np.quantile(slope, [0.25, 0.75])], atol=2 * error
    )
    np.testing.assert_allclose(found.iloc[0], 2 * found.iloc[1])
    whole = line.contrast(pd.Series(base | {"kind": "top", "y": 9}), base)
    assert whole["y", "mean"].item() == pytest.approx(
        step.mean(), abs=4 * step.std() / np.sqrt(400)
    )


def test_inputs_that_a_scenario_leaves_out_stay_as_the_rows_have_them(network):
    found = network.contrast({"a": 1}, {"kind": "mid"})["y", "mean"].item()
    first, second = (
        network.predict(TABLE.assign(**each))["y", "mean"] for each in ({"a": 1}, {"kind": "mid"})
    )
    assert found == pytest.approx((first - second).mean())


@pytest.mark.long
@pytest.mark.parametrize("prior", ["gp", "mackay"])
@pytest.mark.parametrize("task", ["regression", "classification"])
def test_models_without_plain_weights_rank_the_inputs_too(prior, task):
    table = TABLE.loc[:129, ["noise", "a", "y"]]
    table = table.assign(y=table["y"] > 0) if task == "classification" else table
    result = priorscope.fit(table, task=task, prior=prior, warmup=60, max_iterations=32)
    found, effect = result.importance().iloc[:, -3], result.effect("a").iloc[:, -3]
    assert found["a"] > 2 * found["noise"] and effect.iloc[0] < 0 < effect.iloc[-1]


@pytest.mark.long
def test_infinitely_many_units_have_the_importances_of_a_hundred():
    table = TABLE.loc[:39, ["noise", "a", "y"]]
    limit, wide = (
        priorscope.fit(table, prior="gaussian", hidden=each, **FEW).importance()["y"]
        for each in ("inf", 100)
    )
    assert (abs(limit["mean"] - wide["mean"]) < (wide["upper"] - wide["lower"]) / 8).all()


def test_an_input_of_two_values_is_judged_by_the_step_between_them():
    table = pd.DataFrame({"on": np.arange(40) % 2})
    result = priorscope.fit(table.assign(y=table["on"] + RNG.normal(0, 0.1, 40)), **FEW)
    step = result.contrast({"on": True}, "on=0")["y"].to_numpy()
    np.testing.assert_allclose(result.importance()["y"], step / 2)


def test_a_label_is_described_by_its_extremes_and_scaled_at_each_level(line):
    assert "kind from top to mid" in line.effect("kind").attrs["sentence"]
    assert {"kind from low to mid", "kind from low to top"} < set(
        line.sensitivity().index.unique("quantity")
    )


def test_rounding_never_hides_the_sign_of_an_intervals_end():
    assert interval(-31.0, -118.0, 4.85) == "−30 (−120 to 5)"


def test_dates_index_their_effect_and_may_be_contrasted():
    days = pd.date_range("2020-01-01", periods=40)
    table = {"day": days, "y": np.arange(40) + RNG.normal(0, 0.1, 40)}
    result = priorscope.fit(table, inputs="day", prior="gaussian", hidden=0)
    assert result.effect("day").index[[0, -1]].equals(days[[0, -1]])
    assert is_within(result.contrast({"day": "2020-01-21"}, {"day": "2020-01-11"})["y"], 10)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda r: r.effect("kind[mid]"), "no input"),
        (lambda r: r.contrast({"a": 1, "bb": 2}, {"a": 0}), "no input 'bb'. Did you mean 'b'"),
        (lambda r: r.contrast({"kind": "huge"}, {"a": 0}), "must be one of 'low'"),
        (lambda r: r.contrast({"a": np.nan}, {"a": 0}), "finite numbers"),
        (lambda r: r.contrast({"a": [1, 2, 3]}, {"a": [0, 1]}), "3 and 2 rows"),
        (lambda r: r.sensitivity({"a": 1}), "is text"),
        (lambda r: r.contrast({}, {"a": 0}), "at least one input"),
        (lambda r: r.answers("followed", follow="a=1,5 vs a=0"), "'5' cannot be read"),
        (lambda r: r.answers("followed", follow="a=1, a=2"), "each input once"),
        (lambda r: r.answers("followed", follow="a=1 vs a=2 vs a=3"), "finite numbers"),
    ],
)
def test_a_mistaken_question_names_its_cause(line, ask, message):
    with pytest.raises(PriorscopeError, match=message):
        ask(line)
