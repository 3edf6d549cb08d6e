"""The quick version of benchmarks/calibration.py."""

import functools

import numpy as np
import pytest

from support.calibration import CASES, p_values, simulated, widened

LIMIT = 5e-5  # over 192 tests, a false alarm has a chance of 1 in 100
REPLICATIONS = 50


@functools.cache
def values_of(place):
    return simulated(*CASES[place], REPLICATIONS)


@pytest.mark.parametrize("place", range(len(CASES)), ids=[*map(str, CASES)])
def test_the_truth_ranks_uniformly_among_the_draws(place):
    assert min(p_values(values_of(place))) > LIMIT


@pytest.mark.parametrize("factor", [1.5, 1 / 1.5])
def test_a_posterior_of_the_wrong_width_is_caught_nine_times_in_ten(factor):
    lowest = [min(p_values(widened(values_of(place), factor))) for place in range(len(CASES))]
    assert np.mean(np.less(lowest, LIMIT)) >= 0.9


def test_a_posterior_that_mostly_ignores_its_data_is_caught():
    assert min(p_values(simulated("gaussian", 0, "t", {}, REPLICATIONS, data_weight=0.15))) < LIMIT
