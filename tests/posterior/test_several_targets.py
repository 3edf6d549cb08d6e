"""Each target has its own σ, unless the prior or a preset gives them one."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import priorscope

GAUGES = pd.read_csv(Path(__file__).parents[1] / "data" / "inputs" / "two_gauges.csv")
BOTH = ["fine", "coarse"]
# About a straight line, which is how the table was made.
SIGMAS = np.array(
    [
        np.sqrt(np.polyfit(GAUGES["x"], GAUGES[name], 1, full=True)[1][0] / (len(GAUGES) - 2))
        for name in BOTH
    ]
)


def half_widths(result):
    band = result.predict({"x": [5.0]}, noise=True)
    return np.array([(band[name, "upper"] - band[name, "lower"]).item() / 2 for name in BOTH])


@pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"prior": "flat", "hidden": 0},
        {"inference": "maximum-likelihood", "hidden": 0},
        {"prior": "mackay", "hidden": 0},
        pytest.param({"prior": "gp", "max_iterations": 128}, marks=pytest.mark.long),
        pytest.param({"prior": "ard", "residual": "varying"}, marks=pytest.mark.long),
    ],
    ids=str,
)
def test_a_precise_target_keeps_a_narrow_band_beside_a_noisy_one(options):
    result = priorscope.fit(GAUGES, target=BOTH, **options)
    # A σ is known to 1/√(2n), and a 95% range from 2,000 outcomes to 3%.
    tolerance = 4 * np.hypot(1 / np.sqrt(2 * len(GAUGES)), 0.03)
    np.testing.assert_allclose(half_widths(result), 1.96 * SIGMAS, rtol=tolerance)
    assert "share one σ" not in result.to_dict()["curve"]


@pytest.mark.parametrize(
    "options",
    [{"prior": "jeffreys"}, {"preset": "concrete", "residual": "normal"}, {"shared_sigma": True}],
    ids=str,
)
@pytest.mark.filterwarnings("ignore::priorscope.PriorscopeWarning")
def test_one_sigma_for_all_is_said(options):
    result = priorscope.fit(GAUGES, target=BOTH, hidden=0, max_iterations=128, **options)
    assert half_widths(result)[0] > 5 * 1.96 * SIGMAS[0]
    assert "The targets share one σ" in result.to_dict()["curve"]


def test_each_target_has_its_own_tails():
    rng = np.random.default_rng(0)
    x = rng.normal(size=400)
    table = {"x": x, "tame": x + rng.normal(size=400), "wild": x + rng.standard_t(2, size=400)}
    found = priorscope.fit(table, target=["tame", "wild"], hidden=0).hyperparameters()
    dofs = found.loc["Degrees of freedom ν"]
    assert dofs.loc["wild", "upper"] < 4 < dofs.loc["tame", "lower"]
