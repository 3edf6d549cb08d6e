import numpy as np
import pytest

from priorscope._analysis.bands import scores
from priorscope._data.prepare import load_dataset
from priorscope._inference import describe, highest_log_likelihood, is_diverging
from priorscope._runs import start_run
from priorscope._settings import SamplerSettings, maximum_likelihood_of
from priorscope._settings.data import DataSettings
from support import plain
from support.build import dataset


def best_fit(data, hidden):
    return start_run(data, maximum_likelihood_of(hidden), SamplerSettings()).wait()


@pytest.mark.parametrize("standardize", [True, False])
def test_iris_is_at_least_as_good_as_rs_nnet(standardize):
    data = load_dataset(DataSettings(inputs="sepal_length", standardize=standardize))
    fit = best_fit(data, 2)
    probabilities = fit.model.predict(fit.pooled(), data.train.inputs)[..., 0]
    achieved = np.log(probabilities[data.train.outputs == 1]).sum()
    assert achieved == pytest.approx(highest_log_likelihood(fit))
    assert -achieved <= 88.265
    assert scores(fit.model, fit.pooled())["Training"].value == 38 / 150


def test_separable_classes_are_reported_as_diverging():
    fit = best_fit(dataset(np.arange(20), np.arange(20) > 9), 1)
    assert is_diverging(fit)
    assert "diverging" in describe(fit)


def test_a_finite_optimum_is_found_and_not_called_diverging():
    rng, truth = np.random.default_rng(0), np.array([0.5, 3.0, -2.0, 4.0])
    x = rng.normal(size=(4000, 1))
    labels = rng.random(4000) < plain.probabilities(truth, x, 1)[:, 1]
    fit = best_fit(dataset(x, labels), 1)
    assert not is_diverging(fit)
    # Twice the gain over the truth is chi-square with 4 degrees of freedom.
    assert (
        0
        < 2 * (highest_log_likelihood(fit) - plain.log_likelihood(truth, x, labels.astype(int), 1))
        < 24
    )


def test_the_motorcycle_fit_approaches_its_limit_with_two_units_that_nearly_cancel():
    data = load_dataset(DataSettings("motorcycle"))
    fit = best_fit(data, 2)
    curve = fit.model.mean(fit.pooled(), data.train.inputs)
    assert 68_366 < ((data.train.outputs - curve) ** 2).sum() < 71_663  # the limit, and R's nnet
    assert is_diverging(fit)
    units = fit.model.unit_contributions(fit.pooled()[0], data.train.inputs, 0)
    assert np.ptp(curve[:, 0] - units.sum(axis=1)) < 1e-6  # the rest is the bias
    assert abs(units).max() > 10 * abs(curve).max()
