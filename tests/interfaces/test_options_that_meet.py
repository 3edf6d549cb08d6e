"""No option is dropped in silence, and near misses are told what to say."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import priorscope

LINE = {"inference": "maximum-likelihood", "hidden": 0}
SHIPS = pd.DataFrame(
    {"age": [1, 2, 3, 4, 5, 6], "months": [9, 0, 30, 12, 0, 20], "faults": [1, 0, 7, 5, 0, 11]}
)


def test_a_covariance_without_a_prior_means_the_gaussian_process():
    run = priorscope.start("motorcycle", covariance="matern32", paused=True)
    assert "Gaussian process" in repr(run.snapshot())
    run.cancel()
    brief = {"warmup": 10, "max_iterations": 16}
    compared = priorscope.compare(
        SHIPS[["age", "faults"]], covariance=["matern12", "matern32"], task="regression", **brief
    )
    assert compared.models["covariance"].tolist() == ["matern12", "matern32"]


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (priorscope.fit, {"prior": "ard", "covariance": "matern32"}, "for the Gaussian process"),
        (priorscope.compare, {"priors": ["flat"], "period": 3}, "for the Gaussian process"),
        (priorscope.compare, {"priors": ["gaussian"], "cv": "kfold"} | LINE, "takes no prior"),
        (priorscope.fit, {"offset": "time_ms"}, "Use 'exposure'"),
        (priorscope.fit, {"row_weights": np.ones(133)}, "takes one name"),
    ],
)
def test_options_that_cannot_be_honoured_are_refused(function, options, message):
    with pytest.raises(priorscope.PriorscopeError, match=message):
        function("motorcycle", **options)


def test_rows_with_no_exposure_and_no_count_change_nothing(tmp_path):
    whole, used = (
        priorscope.fit(table, exposure="months", **LINE)
        for table in (SHIPS, SHIPS.query("months > 0"))
    )
    assert "Left out for an exposure and a count of 0: 2 of 6 rows." in whole.notes
    whole.save(tmp_path / "ships.nc")
    new = {"age": [2.5], "months": [10]}
    for result in whole, priorscope.load(tmp_path / "ships.nc"):
        np.testing.assert_allclose(result.predict(new), used.predict(new))
    with pytest.raises(priorscope.PriorscopeError, match="must be above zero"):
        priorscope.fit(SHIPS.assign(faults=SHIPS["faults"] + 1), exposure="months", **LINE)


@pytest.mark.parametrize("level", [0.95, 0.9999])
def test_the_tails_of_a_band_of_new_observations_are_as_precise_at_any_level(level):
    result = priorscope.fit("motorcycle", **LINE)
    with pytest.warns(priorscope.PriorscopeWarning, match="the noise alone"):
        band = result.predict({"time_ms": [20.0] * 20}, noise=True, level=level)["acceleration_g"]
    sigma = result.hyperparameters()["median"].item()
    tail = (1 - level) / 2
    # Some 50 draws lie beyond each end, so the share that does is known to one part in √50.
    shares = stats.norm.sf(band["upper"], band["mean"], sigma)
    assert np.abs(np.log(shares / tail)).max() < 4 / np.sqrt(50)


def test_predictions_from_diverging_weights_say_so():
    table = {"x": [0, 1, 2, 3, 4, 5], "kind": list("aaabbb")}
    with pytest.warns(priorscope.PriorscopeWarning, match="diverging"):
        priorscope.fit(table, **LINE).predict({"x": [2.4]})


def test_a_filled_gap_is_not_drawn_as_an_observation():
    x = np.arange(12.0)
    table = {"x": np.where(x % 4 == 1, np.nan, x), "y": np.sin(x) + x}
    result = priorscope.fit(table, gaps="fill", prior="gaussian", hidden=0)
    drawn = result.report().tables["fit"]
    assert sorted(drawn.query("series == 'Data'")["x"]) == list(x[x % 4 != 1])
