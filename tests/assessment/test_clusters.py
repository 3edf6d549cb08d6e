"""With `fold_by`, rows of one cluster may err together, so copies of a row add no certainty."""

import numpy as np
import pandas as pd
import pytest

import priorscope
from priorscope._analysis.bootstrap import expected_utilities
from priorscope._analysis.calibration import calibration
from priorscope._data.prepare import prepare
from priorscope._storage.source import source_of
from support.build import units_of

RNG = np.random.default_rng(0)
X = RNG.normal(size=12)
COPIES = 8
TABLE = pd.DataFrame({"x": X, "y": 0.4 * X + RNG.normal(size=12), "farm": list("abcdefghijkl")})
TABLE = TABLE.loc[TABLE.index.repeat(COPIES)]
OPTIONS = {"inputs": ["x"], "target": "y", "fold_by": "farm", "hidden": 0}


def test_copies_of_a_row_leave_the_bootstrap_as_wide_as_it_was():
    values = np.tile(X, (2, 1))
    single = expected_utilities([values], units_of(np.arange(12)))
    copied = expected_utilities(
        [values.repeat(COPIES, axis=1)], units_of(np.arange(12).repeat(COPIES))
    )
    np.testing.assert_allclose(copied, single, atol=1e-12)


def test_the_errors_match_the_spread_between_samples_of_unequal_clusters():
    rng = np.random.default_rng(1)
    clusters = np.arange(200).repeat(rng.integers(1, 10, 200))
    samples = 1 + rng.normal(size=(2000, 200))[:, clusters] + rng.normal(size=(2000, len(clusters)))
    units = units_of(clusters)
    variance = np.sum(np.bincount(clusters) ** 2) + len(clusters)
    estimates = np.array([units.error_of_total(sample) ** 2 for sample in samples])
    # Centring costs the estimate about one cluster's share.
    tolerance = 4 * estimates.std() / np.sqrt(2000) + variance / 200
    assert estimates.mean() == pytest.approx(variance, abs=tolerance)
    draws = expected_utilities([np.tile(samples[0], (2, 1))], units) * len(clusters)
    assert draws.var() == pytest.approx(estimates[0], rel=4 * np.sqrt(2 / draws.size) + 2 / 200)


def test_copies_of_a_row_leave_the_calibration_intervals_as_wide_as_they_were():
    rng = np.random.default_rng(2)
    said = rng.random(400) ** 4
    occurred = (rng.random(400) < said).astype(float)
    single = calibration(said, occurred)
    assert single.observed.min() == 0
    for copies in 1, 5:
        copied = calibration(*(part.repeat(copies) for part in (said, occurred, np.arange(400))))
        np.testing.assert_allclose([copied.lower, copied.upper], [single.lower, single.upper])


def test_a_comparison_counts_clusters():
    comparison = priorscope.compare(TABLE, priors=["gaussian", "flat"], folds=2, **OPTIONS)
    name = comparison.models.index[0]
    by_farm = comparison.pointwise(name)["log-density"].to_numpy().reshape(12, COPIES).sum(axis=1)
    error = np.sqrt(12 * by_farm.var(ddof=1))
    assert comparison.models.loc[name, "se"] == pytest.approx(error)
    assert pytest.approx(error) in comparison.tables["ranking"]["s.e."].tolist()
    spread = len(TABLE) * comparison.expected_utilities()[name].std()
    own_error = comparison.models.loc[name, "monte_carlo_error"]
    expected = np.hypot(error * np.sqrt(11 / 13), own_error)  # the Dirichlet's variance
    assert spread == pytest.approx(expected, rel=4 / np.sqrt(4000))


def test_one_cluster_of_test_rows_gives_no_verdict():
    priors = ["gaussian", "flat"]
    comparison = priorscope.compare(TABLE, priors=priors, cv="test", test_share=0.08, **OPTIONS)
    assert (comparison.ruling, comparison.winner) == ("unreliable", None)
    assert "one cluster" in comparison.verdict


def test_a_saved_runs_table_keeps_its_clusters():
    data = priorscope.fit(TABLE, prior="gaussian", **OPTIONS)._dataset
    again = prepare(*source_of(data, "run"))
    np.testing.assert_array_equal(again.train.clusters, data.train.clusters)
