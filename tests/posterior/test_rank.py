import numpy as np
import pytest

from priorscope import PriorscopeError
from priorscope._data.prepare import load_dataset
from priorscope._inference.building import build_model
from priorscope._settings.data import DataSettings
from priorscope._settings.model import ModelSettings
from support.build import model_of

X = np.random.default_rng(0).normal(size=(60, 2))
LABELS = np.arange(60) % 2


def test_too_few_distinct_rows_stop_only_the_priors_that_need_more():
    x = np.arange(60) % 6  # six rows: enough for each block of two units, but not for all seven
    with pytest.raises(PriorscopeError, match=r"6 distinct input rows.*hidden units to 1"):
        model_of(x, LABELS, prior="jeffreys")
    for prior in "flat", "independence-jeffreys":
        assert model_of(x, LABELS, prior=prior).layout.size == 7


@pytest.mark.parametrize("prior", ["jeffreys", "independence-jeffreys"])
def test_a_collinear_input_is_named(prior):
    with pytest.raises(PriorscopeError, match="Leave out 'x2'"):
        model_of(np.column_stack([X, X @ [2, -1] + 3]), LABELS, prior=prior)


def test_an_indicator_set_in_two_rows_is_named():
    x = np.column_stack([X[:, 0], np.arange(60) < 2, X[:, 1]])
    with pytest.raises(PriorscopeError, match=r"'x1' varies in too few rows.*units to 2"):
        model_of(x, LABELS, prior="jeffreys", hidden=3)


def test_collinearity_hidden_by_rounding_is_found():
    with pytest.raises(PriorscopeError, match="exred_mean"):
        build_model(load_dataset(DataSettings("foliage")), ModelSettings(prior="jeffreys"))


@pytest.mark.parametrize("name", ["iris", "equation-8", "ripley", "pima", "liver", "liver-drinks"])
def test_ordinary_data_are_not_refused(name):
    model = build_model(load_dataset(DataSettings(name)), ModelSettings(prior="jeffreys", hidden=6))
    assert model.layout.hidden == 6
