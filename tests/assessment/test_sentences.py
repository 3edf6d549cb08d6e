"""What effects and importance say, where the truth is known and where there is nothing to find."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import priorscope
from priorscope import PriorscopeError, PriorscopeWarning
from priorscope._analysis import what_if
from priorscope._analysis.signal import _tail_of_the_largest, _tail_of_the_squares
from priorscope._analysis.steps import steps_of
from priorscope._posterior.network import NetworkModel

INPUTS = Path(__file__).parents[1] / "data" / "inputs"
LINE = {"prior": "gaussian", "hidden": 0}
ROBUST_NETWORK = {"prior": "gaussian", "hidden": 8, "residual": "t", "target_scale": "robust"}
BRIEF = {"warmup": 20, "max_iterations": 16}


def numbers(rows, *names):
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(size=(rows, len(names))), columns=names), rng


@pytest.mark.long
@pytest.mark.parametrize("jitter", [0, 0.01], ids=["tied", "nearly tied"])
def test_an_effect_among_a_few_rows_keeps_its_shape(jitter):
    table = pd.read_csv(INPUTS / "rare_rain.csv")
    table["rain"] += jitter * np.random.default_rng(0).random(len(table))
    found = priorscope.fit(table, prior="gaussian", hidden=3).effect("rain")
    curve = found["growth"]
    peak = curve["mean"].idxmax()
    assert 25 < peak < 35
    assert abs(curve["mean"][peak] - curve["mean"].iloc[0] - 5) < np.ptp(curve.loc[peak])
    assert re.search(r"growth rises by [45]\..* to 60.* falls by [45]\.", found.attrs["sentence"])


def test_a_label_of_pure_noise_is_no_finding():
    result = priorscope.fit(INPUTS / "noise_label.csv", **LINE)
    effect = result.effect("team")
    assert effect.attrs["told_from_noise"] == {"score": False}
    assert effect.attrs["sentence"].startswith("The effect of 'team' on score cannot be told from")
    assert result.importance().attrs["sentence"] == "For score, 'team' cannot be told from noise."


def test_one_odd_level_among_many_is_named():
    table = pd.read_csv(INPUTS / "noise_label.csv")
    table.loc[table["team"] == "t07", "score"] -= 4
    sentence = priorscope.fit(table, **LINE).effect("team").attrs["sentence"]
    assert "stands out most is t07" in sentence and "below the average level" in sentence


def test_a_flag_matters_as_much_in_words_as_in_numbers():
    as_numbers = priorscope.fit(INPUTS / "flag_numbers.csv", **LINE).importance()
    as_words = priorscope.fit(INPUTS / "flag_words.csv", **LINE).importance()
    pd.testing.assert_frame_equal(as_numbers, as_words)
    table = pd.read_csv(INPUTS / "flag_numbers.csv")
    step = np.linalg.lstsq(table.assign(y=1.0), table["y"], rcond=None)[0][1]
    lower, upper = as_words.loc["smoker", "y"][["lower", "upper"]]
    assert lower < step * table["smoker"].std(ddof=0) < upper
    assert as_words.index.tolist() == ["x", "smoker"]


def test_importance_names_its_subjects_and_sets_noise_apart():
    table, rng = numbers(200, "big", "small", "useless")
    table["y"] = 2 * table["big"] + table["small"] + rng.normal(size=200)
    result = priorscope.fit(table, **LINE)
    found = result.importance().attrs
    assert found["told_from_noise"] == {"y": ["big", "small"]}
    assert (
        "'big' matters most. One standard deviation of 'big' typically changes y"
        in found["sentence"]
    )
    assert "'big' and 'small' can be told from noise, but 'useless' cannot" in found["sentence"]
    assert not re.search(r"\bits?\b", found["sentence"], re.IGNORECASE)
    plotted = result.report().tables["importance"].to_string()
    assert plotted.count("cannot be told from noise") == 1


def test_equal_inputs_are_not_ranked():
    half, rng = numbers(100, "a", "b")
    half["y"] = half["a"] + half["b"] + rng.normal(size=100)
    mirrored = pd.concat([half, half.rename(columns={"a": "b", "b": "a"})])
    sentence = priorscope.fit(mirrored, **LINE).importance().attrs["sentence"]
    assert "matter most, in no clear order" in sentence


def test_twin_inputs_are_not_written_off():
    table, rng = numbers(100, "a")
    table["twin"] = table["a"] + rng.normal(0, 0.001, 100)
    result = priorscope.fit(table.assign(y=table["a"] + rng.normal(size=100)), **LINE)
    assert "together clearly matter" in result.importance().attrs["sentence"]
    assert "or from that of 'twin'" in result.effect("a").attrs["sentence"]


def test_inputs_that_stand_in_for_each_other_matter_together_and_noise_does_not():
    table, rng = numbers(100, "a", "noise")
    for name in "b", "c":
        table[name] = table["a"] + rng.normal(0, 0.001, 100)
    noise = table.pop("noise")

    def sentence(target):
        return priorscope.fit(table.assign(y=target), **LINE).importance().attrs["sentence"]

    assert "together clearly matter" in sentence(table["a"] + noise)
    assert "together clearly" not in sentence(noise)


def test_one_mistyped_input_is_named_and_sways_no_finding():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"area": rng.uniform(30, 150, 250), "age": rng.uniform(0, 80, 250)})
    table["rent"] = table["area"] + 2 * table["age"] + rng.normal(0, 5, 250)
    slipped = table.copy()
    slipped.loc[17, "area"] = 1078
    result = priorscope.fit(slipped, prior="moderate-ard", hidden=0, residual="t")
    assert any("has 1078" in note and "leave out" in note for note in result.notes)
    importance = result.importance()["rent"]
    assert importance.index.tolist() == ["age", "area"]
    assert importance["lower"]["area"] - 1 < table["area"].std() < importance["upper"]["area"] + 1
    assert result.effect("area").index.max() < 150
    findings = result.report().tables["each-effect"].set_index("Input")["Finding"]
    assert findings["age"] == result.effect("age").attrs["sentence"]


@pytest.mark.long
def test_an_interaction_is_told_from_noise_though_its_curves_are_level():
    table, rng = numbers(200, "a", "b", "useless")
    table["y"] = table["a"] * table["b"] + rng.normal(0, 0.5, 200)
    result = priorscope.fit(table, max_iterations=256, **ROBUST_NETWORK)
    assert set(result.importance().attrs["told_from_noise"]["y"]) == {"a", "b"}


def test_the_tail_of_correlated_squares_matches_simulation():
    rng = np.random.default_rng(0)
    errors = rng.normal(size=(12, 200_000)).cumsum(axis=0)
    errors /= errors.std(axis=1, keepdims=True)
    share = np.mean((errors**2).sum(axis=0) > 12 * 2.3**2)
    assert _tail_of_the_squares(errors + 2.3) == pytest.approx(share, rel=0.1)
    assert _tail_of_the_squares(errors[:1] + 3) == pytest.approx(2 * stats.norm.sf(3), rel=0.03)


def overlapping_levels():
    """Each level has its own range of x, and overlaps only its neighbours in that."""
    rng = np.random.default_rng(0)
    place = np.arange(240) % 3
    x = 2.0 * place + rng.uniform(0, 3, 240)
    table = pd.DataFrame({"x": x, "kind": np.array(["b", "c", "a"])[place]})
    return table.assign(y=0.5 * x * place + rng.normal(0, 0.1, 240))


def test_a_label_moves_only_rows_that_could_have_either_level():
    table = overlapping_levels()
    data = priorscope.fit(table, **LINE, **BRIEF)._dataset
    (steps,) = steps_of(data, ["kind"])
    levels = np.array(data.coding.levels("kind"))
    assert {frozenset(pair) for pair in levels[steps.pairs]} == {frozenset("bc"), frozenset("ca")}
    moved = np.split(steps.members, steps.counts.cumsum()[:-1])
    for pair, rows in zip(levels[steps.pairs], moved, strict=True):
        for level in pair:
            own = table["x"][table["kind"] == level]
            assert len(rows) > 30 and table["x"][rows].between(own.min(), own.max()).all()


@pytest.mark.long
def test_a_labels_effect_is_its_gap_where_the_levels_overlap():
    """The levels overlap about x = 2.5 and 4.5. Over all rows, both gaps would be 1.75."""
    result = priorscope.fit(overlapping_levels(), max_iterations=256, **ROBUST_NETWORK)
    curve = result.effect("kind")["y"]
    gaps = np.diff(curve["mean"][["b", "c", "a"]])
    widths = curve["upper"] - curve["lower"]
    assert widths.max() < 0.25
    np.testing.assert_allclose(gaps, [1.25, 2.25], atol=widths.max())


@pytest.fixture(scope="module")
def wide():
    table, rng = numbers(40, *(f"x{place}" for place in range(60)))
    table["kind"] = np.tile(["p", "q", "r", "s"], 10)
    table["y"] = table["x0"] + rng.normal(size=40)
    return priorscope.fit(table, prior="gaussian", hidden=2, **BRIEF)


def test_a_wide_table_gets_the_same_answers_without_a_whole_pass_for_each_input(wide, monkeypatch):
    passes = []
    predict = NetworkModel.predict

    def counted(model, *arguments):
        if model is wide._snapshot.model:  # other tests' runs may still be winding down
            passes.append(arguments)
        return predict(model, *arguments)

    monkeypatch.setattr(NetworkModel, "predict", counted)
    quick = wide.importance(level=0.9)
    wide.sensitivity()
    assert len(passes) == 2  # each at the probes
    monkeypatch.setattr(what_if, "_FEW_INPUTS", 1000)
    plain = wide.importance(level=0.8)
    assert len(passes) > 60
    pd.testing.assert_series_equal(quick["y", "mean"], plain["y", "mean"])


def test_the_sensitivity_plot_holds_the_effects_that_move_most(wide):
    effects = wide.sensitivity().loc["effect"].droplevel("output")
    chart = next(c for c in wide.report("sensitivity")._findings.charts if c.name == "sensitivity")
    assert effects["prior_shift"].abs().idxmax() in chart.plots[0].y_ticks.values()
    assert f"24 of {len(effects)}" in chart.note


@pytest.fixture(scope="module")
def members():
    table, rng = numbers(60, "x")
    table["member"] = np.arange(60) % 2 == 0
    table["coded"] = np.arange(60) // 30
    return priorscope.fit(table.assign(y=2 * table["member"] + rng.normal(0, 0.1, 60)), **LINE)


def test_one_and_zero_stand_for_true_and_false(members):
    expected = members.contrast({"member": True}, {"member": False})
    assert expected["y", "lower"].item() < 2.1 and expected["y", "upper"].item() > 1.9
    assert members.contrast("member=1", "member=0").equals(expected)
    assert members.contrast({"member": 1}, "member=false").equals(expected)
    in_words = members.contrast("coded=True", "coded=False")
    assert in_words.equals(members.contrast("coded=1", "coded=0"))
    with pytest.raises(PriorscopeError, match="must be one of"):
        members.contrast("member=2", "member=0")
    with pytest.raises(PriorscopeError, match=r'the scenario has .* "vs" between'):
        members.sensitivity("x=1 v x=0")


def test_a_value_outside_the_data_gets_a_note(members):
    highest = float(members._dataset.train.inputs[:, 0].max())
    assert members.contrast({"x": highest}, "x=0").attrs["notes"] == []
    with pytest.warns(PriorscopeWarning, match="is outside the data"):
        members.contrast({"x": [0, highest + 0.1]}, "x=0")
    with pytest.warns(PriorscopeWarning, match="x = 9 is outside the data"):
        members.sensitivity("x=9")
    followed = members.answers("followed", follow="x=9").to_dict()["followed"]
    assert followed["sentence"].count("outside") == 1
    words = members.report(follow="x=9").tables["effects-in-words"]["Finding"]
    assert words.str.contains("x = 9 is outside the data").sum() == 1


def test_long_scenario_text_is_refused(members):
    text = "x=1" + " vs " * 1_000_000
    for ask in (
        lambda: members.contrast(text, "x=0"),
        lambda: members.sensitivity(text),
        lambda: members.answers("followed", follow=text),
    ):
        with pytest.raises(PriorscopeError, match="at most 5,000 characters"):
            ask()


def test_a_skewed_posterior_is_not_taken_to_keep_clear_of_zero():
    """Its mean is three standard deviations from zero, which for a normal one would leave 0.1%."""
    effect = 4 - stats.expon.ppf(np.linspace(0.0001, 0.9999, 5000))
    assert _tail_of_the_largest(effect[None]) == pytest.approx(2 * stats.expon.sf(4), rel=0.02)
