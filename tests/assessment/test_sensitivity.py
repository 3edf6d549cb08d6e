"""Power-scaling, against fitting again and against ArviZ."""

import numpy as np
import pytest
import xarray as xr
from arviz_stats import psense
from scipy import stats

import priorscope

X = np.linspace(-1.5, 1.5, 15)
TABLE = {"x": X, "y": 2 * np.tanh(2 * X) + np.random.default_rng(0).normal(0, 0.5, 15)}
ESS = 12_000


def gaussian_at(power):
    width = f"{0.4 / power**0.5}"
    slots = dict.fromkeys(
        ["input_weights", "hidden_biases", "output_weights", "output_biases"], width
    )
    return {"prior": "gaussian", "widths": slots | {"noise": f"0.5:{4 * power}"}}


def hierarchy_at(power):
    """A Gamma density of a log precision, raised to a power, has its ν multiplied by that."""
    level = f"0.2:{8 * power}"
    widths = {"input_weights": f"{level}:4", "hidden_biases": level, "output_weights": level}
    widths |= {"output_biases": f"{power**-0.5}", "noise": f"0.5:{8 * power}"}
    return {"prior": "ard", "widths": widths}


def process_at(power):
    level = f"0.15:{12 * power}"
    return {
        "prior": "gp",
        "widths": {"scale": level, "relevance": f"{level}:4", "noise": "0.7"},
    }


def predictions(**options):
    return priorscope.fit(TABLE, ess=ESS, **options).sensitivity().loc["prediction"]


@pytest.mark.parametrize("at", [gaussian_at, hierarchy_at, process_at])
def test_power_scaling_agrees_with_a_refit(at):
    found = predictions(**at(1))
    refits = {power: predictions(**at(power))["mean"] for power in (0.8, 1.25)}
    error = found["sd"] * np.sqrt(3 / 2000)  # of two means, one reweighted, from 4,000 draws
    for power, refit in refits.items():
        assert (abs(found[f"mean_at_{power}"] - refit) < 4 * error).all()
    shift = (refits[1.25] - refits[0.8]) / np.log2(1.25 / 0.8) / found["sd"]
    assert (abs(found["prior_shift"] - shift) < 4 * np.hypot(found["prior_error"], 0.05)).all()
    assert abs(shift).max() > 0.2  # or there would be nothing to agree on


def test_a_prior_that_pulls_against_the_data_is_named_and_a_wide_one_is_not():
    narrow = priorscope.fit(TABLE, ess=2000, **gaussian_at(1)).sensitivity("x=1 vs x=-1")
    assert narrow["diagnosis"].xs("followed").item() == "prior-data conflict"
    assert "prior-data conflict" in narrow.attrs["sentence"]
    wide = priorscope.fit(
        TABLE, prior="gaussian", hidden=0, widths={"noise": "1:0.1"}
    ).sensitivity()
    assert set(wide["diagnosis"]) == {"none found"}


def test_a_flat_priors_sensitivity_is_to_its_bound():
    def at(bound):
        result = priorscope.fit("iris", inputs="sepal_length", bound=bound, ess=4000)
        return result.sensitivity().loc["prediction"]

    found, shift = at(4), (at(4.2)["mean"] - at(3.6)["mean"]) / np.log2(4.2 / 3.6)
    assert (found["prior"] == 0).all() and "sensitive to the bound" in set(found["diagnosis"])
    assert np.corrcoef(found["bound_shift"], shift / found["sd"])[0, 1] > 0.9
    assert found["bound_shift"].std() == pytest.approx((shift / found["sd"]).std(), rel=0.3)


def test_arviz_finds_the_same_distances_in_a_saved_run(tmp_path):
    result = priorscope.fit(TABLE, max_iterations=256, ess=10_000, **gaussian_at(1))
    result.save(tmp_path / "run.nc")
    ours = result.sensitivity().loc["prediction"]
    with xr.open_datatree(tmp_path / "run.nc") as tree:
        order = np.argsort(tree["constant_data"]["probe_x"].values[:, 0])
        for group in "prior", "likelihood":
            theirs = psense(tree.load(), var_names="fitted", group=group)["fitted"].values[order, 0]
            np.testing.assert_allclose(ours[group], theirs, rtol=0.03)


def weights_and_widths(prior, **options):
    groups = priorscope.fit(TABLE, prior=prior, max_iterations=32, **options).to_arviz()
    return groups["posterior"], groups["log_prior"]["log_prior"].values


def log_gamma(widths, width, dof):
    """Of the log precisions."""
    return stats.gamma(dof / 2, scale=2 / dof / width**2).logpdf(widths**-2.0) - 2 * np.log(widths)


@pytest.mark.parametrize("prior", ["horseshoe", "muller-rios-insua", "student-t"])
def test_the_log_prior_is_that_of_the_top_level(prior):
    drawn, found = weights_and_widths(prior, standardize=False)
    weights = drawn["weights"].values  # two units' bias and weight, the output's bias, its weights
    expected = log_gamma(drawn["sigma"].values[..., 0], 0.05, 0.5) + stats.norm(0, 2).logpdf(
        weights[..., 4]
    )
    if prior != "muller-rios-insua":
        expected += stats.norm(0, 2).logpdf(weights[..., [0, 2]]).sum(axis=-1)
    if prior == "student-t":
        expected += (
            stats.t(3, scale=[2, 2, 2**0.5, 2**0.5]).logpdf(weights[..., [1, 3, 5, 6]]).sum(axis=-1)
        )
    elif prior == "horseshoe":
        layers = drawn["width"].sel(width_of=["input weights", "output weights"]).values
        expected += (stats.halfcauchy(scale=[1, 0.5**0.5]).logpdf(layers) + np.log(layers)).sum(
            axis=-1
        )
    else:
        widths = np.array([2, 2, 2**0.5])
        expected += stats.norm(0, widths).logpdf(drawn["unit_mean"].values).sum(axis=-1)
        expected += log_gamma(drawn["width"].values, widths, np.array([4, 4, 3])).sum(axis=-1)
    np.testing.assert_allclose(found - found.mean(), expected - expected.mean(), atol=1e-8)
