"""Whole runs against posteriors computed by other programs. See tests/data/README.md."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats

import priorscope
from priorscope._data.catalog import open_source
from priorscope._settings.data import DataSettings

REFERENCE = pd.read_csv(Path(__file__).parents[1] / "data" / "iris_sepal_length_posterior.csv")
SETTINGS = list(REFERENCE.groupby(["prior", "bound"]).groups)
REFERENCE_ESS, FLOOR, ROUNDING = 2500, 0.002, 5e-5
IRIS = open_source(DataSettings()).table


def assert_matches_reference(result, prior, bound, renamed=None):
    assert result.converged, result.message
    snapshot = result._snapshot
    for row in REFERENCE.query("prior == @prior and bound == @bound").itertuples():
        output = snapshot.model.data.output_names.index(
            (renamed or {}).get(row.species, row.species)
        )
        values = snapshot.model.predict(snapshot.pooled(), np.array([[row.sepal_length]]))
        values = values[0, output].reshape(snapshot.sampler.chains, -1)
        error = np.hypot(array_stats.mcse(values), row.mcse)
        assert values.mean() == pytest.approx(row.mean, abs=max(4 * error, FLOOR)), row
        for probability, expected in (0.025, row.lower), (0.975, row.upper):
            # Compare on the probability scale, where a quantile's error is binomial.
            ess = array_stats.ess(values, method="quantile", prob=probability)
            margin = 4 * np.sqrt(probability * (1 - probability) * (1 / ess + 1 / REFERENCE_ESS))
            low, high = np.quantile(
                values, np.clip([probability - margin, probability + margin], 0, 1)
            )
            assert low - ROUNDING <= expected <= high + ROUNDING, row


@pytest.mark.parametrize(("prior", "bound"), SETTINGS)
def test_means_and_bands_match_the_reference(prior, bound):
    result = priorscope.fit("iris", inputs="sepal_length", prior=prior, bound=bound, ess=4000)
    assert_matches_reference(result, prior, bound)


def test_all_seven_settings_are_covered():
    assert len(SETTINGS) == 7


@pytest.mark.parametrize("sampler", ["hmc", "metropolis"])
def test_the_teaching_samplers_reach_the_same_answer(sampler):
    result = priorscope.fit("iris", inputs="sepal_length", bound=5, sampler=sampler, ess=2000)
    assert_matches_reference(result, "flat", 5)


@pytest.mark.parametrize("prior", ["flat", "jeffreys", "independence-jeffreys"])
def test_the_order_of_the_classes_does_not_matter(prior):
    renamed = {"setosa": "c", "versicolor": "a", "virginica": "b"}
    table = IRIS.assign(species=IRIS["species"].map(renamed))
    result = priorscope.fit(table, inputs="sepal_length", prior=prior, bound=5, ess=4000)
    assert_matches_reference(result, prior, 5, renamed)


def test_the_order_of_the_rows_changes_no_digit():
    shuffled = IRIS.sample(frac=1, random_state=0)
    first, second = (priorscope.fit(table, inputs="sepal_length") for table in (IRIS, shuffled))
    pd.testing.assert_frame_equal(first.predict(IRIS), second.predict(IRIS), check_exact=True)
