import numba
import numpy as np

from priorscope._compiled.elementary import exp, exp_as_fraction, log
from priorscope._compiled.jit import ENTRY_OPTIONS, inlined
from priorscope._compiled.lanes import LANES, load, store, to_lanes

EPSILON = np.finfo(float).eps


def applied(function, values):
    @numba.njit(**ENTRY_OPTIONS)
    def in_place(array):
        for i in range(0, array.shape[1], LANES):
            store(array, 0, i, function(load(array, 0, i)))

    array = to_lanes(values[:, None])
    in_place(array)
    return array[0, : len(values)]


def test_exp_matches_numpy_over_its_whole_range():
    x = np.concatenate([np.linspace(-700, 0, 400_001), -np.logspace(-300, 0, 1000)])
    np.testing.assert_allclose(applied(exp, x), np.exp(x), rtol=4 * EPSILON)


def test_exp_holds_its_floor_and_passes_nan_on():
    result = applied(exp, np.array([-701, -1e300, -np.inf, np.nan]))
    np.testing.assert_allclose(result[:3], np.exp(-700), rtol=4 * EPSILON)
    assert np.isnan(result[3])


def test_the_fraction_is_exp_as_nearly_as_its_argument_allows():
    @inlined
    def divided(x):
        numerator, denominator = exp_as_fraction(x, -2.0)
        return numerator / denominator

    x = np.linspace(-330, 330, 200_001)
    errors = np.abs(applied(divided, x) / np.exp(-2 * x) - 1)
    assert (errors < (6 + 4 * np.abs(x)) * EPSILON).all()
    assert applied(divided, np.array([np.inf, -np.inf])).tolist() == [2.0**-960, 2.0**960]


def test_log_matches_numpy_over_its_whole_range():
    x = np.concatenate([np.logspace(-299, 299, 200_001), 1 + np.logspace(-16, 1, 10_000)])
    np.testing.assert_allclose(applied(log, x), np.log(x), rtol=4 * EPSILON)
