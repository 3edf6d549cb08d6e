"""The quick version of benchmarks/calibration.py."""

import pytest

from support.calibration import CASES, p_values, ranks

LIMIT = 1e-4  # over 111 tests, a false alarm has a chance of 1 in 90


MARKED = [pytest.param(each, marks=[pytest.mark.long] * (each[0] == "reference")) for each in CASES]


@pytest.mark.parametrize("case", MARKED, ids=str)
def test_the_truth_ranks_uniformly_among_the_draws(case):
    assert min(p_values(ranks(*case, replications=50))) > LIMIT


def test_a_posterior_that_mostly_ignores_its_data_is_caught():
    assert min(p_values(ranks("gaussian", 0, "t", {}, replications=50, data_weight=0.15))) < LIMIT
