"""A user's own prior cannot crash the process, and can be pickled with what it fitted."""

import math
import pickle
import subprocess
import sys
from types import ModuleType

import numba
import numpy as np
import pytest
from numba.extending import register_jitable
from scipy import stats

import priorscope
from priorscope import Prior, PriorscopeError
from priorscope._priors.base import PRIORS
from priorscope._priors.bounds_checking import checked_copy
from priorscope.estimators import PriorscopeRegressor
from priorscope_dashboard._cli.compile import try_out_prior

pytestmark = pytest.mark.long
TABLE = {"x": np.linspace(0, 1, 30), "y": np.sin(np.arange(30.0))}


@numba.njit
def gaussian(w):
    biases = np.sum(w.hidden_biases**2) + np.sum(w.output_biases**2)
    return -np.sum(w.input_weights**2) - np.sum(w.output_weights**2) - biases


@numba.njit
def element(values, place):
    return values[place]


@numba.njit
def deep_element(values, place, depth=3):
    return element(values, place) if depth == 0 else deep_element(values, place, depth - 1)


@numba.njit(numba.float64(numba.types.Array(numba.float64, 1, "C", readonly=True), numba.int64))
def eager_element(values, place):
    return values[place]


@register_jitable
def registered_element(values, place):
    return values[place]


library = ModuleType("library")
library.inner = ModuleType("inner")
library.inner.element = element
HELPERS = (element,)


def through_recursion(values, place):
    return deep_element(values, place, 3)


def through_a_module(values, place):
    return library.inner.element(values, place)


def through_a_tuple(values, place):
    return HELPERS[0](values, place)


def through_an_inner_function(values, place):
    def inner():
        return element(values, place)

    return inner()


@pytest.mark.filterwarnings("ignore:First-class function")
@pytest.mark.parametrize(
    "function", [through_recursion, through_a_module, through_a_tuple, through_an_inner_function]
)
def test_a_helper_is_checked_however_it_is_reached(function):
    values = np.arange(10.0)[:3]
    assert element(values, 5) == 5  # already compiled, and reading past the end
    checked = checked_copy(function)
    assert checked(values, 2) == 2
    with pytest.raises(IndexError):
        checked(values, 5)


@pytest.mark.parametrize(
    ("helper", "place"), [(element, 10**12), (eager_element, 2), (registered_element, 2)]
)
def test_a_helper_that_indexes_out_of_bounds_gets_the_error_of_direct_indexing(helper, place):
    def log_density(w):
        return gaussian(w) - helper(w.hidden_biases, place) ** 2

    with pytest.raises(PriorscopeError, match="'beyond' raised IndexError"):
        priorscope.fit(TABLE, prior=Prior("beyond", log_density=log_density), hidden=2)
    assert numba.config.BOUNDSCHECK is None


def test_a_prior_that_allows_no_weights_is_named_and_does_not_stop_the_servers_start():
    prior = Prior("never", log_density=lambda w: -math.inf)
    with pytest.raises(PriorscopeError, match="log density of 'never' was -inf"):
        priorscope.fit(TABLE, prior=prior, hidden=2)
    try_out_prior("never")


def test_a_pickled_result_or_estimator_predicts_in_another_process(tmp_path):
    options = {"hidden": 0, "max_iterations": 200}
    result = priorscope.fit(TABLE, prior=Prior("own", log_density=lambda w: gaussian(w)), **options)
    heavy = Prior("heavy", distributions={"input_weights": lambda sources: stats.t(3)})
    estimator = PriorscopeRegressor(heavy, **options).fit(TABLE["x"][:, None], TABLE["y"])
    (tmp_path / "fitted.pickle").write_bytes(pickle.dumps((result, estimator)))
    script = """
import pickle, sys
result, estimator = pickle.load(open(sys.argv[1], "rb"))
print(result.predict({"x": [0.3]})["y", "mean"].item(), estimator.predict([[0.3]]).item())
"""
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "fitted.pickle"])
    expected = result.predict({"x": [0.3]})["y", "mean"].item(), estimator.predict([[0.3]]).item()
    assert tuple(map(float, printed.split())) == pytest.approx(expected)


def test_an_old_pickle_does_not_take_back_a_priors_name():
    pickled = pickle.dumps(old := Prior("edited", distributions={"output_biases": stats.t(3)}))
    del PRIORS._imported[old._key]  # as in another process
    new = Prior("edited", distributions={"output_biases": stats.t(9)})
    pickle.loads(pickled)
    assert PRIORS.key_of("edited") == new._key
