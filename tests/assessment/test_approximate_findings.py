"""An approximation whose bands can be far too narrow must not make findings of them."""

import re

import numpy as np
import pytest

import priorscope

NARROW = "mean-field", "deep-ensemble", "dropout"
RNG = np.random.default_rng(0)
DOSE = RNG.normal(size=80)
# Given the dose, its near copy says nothing.
TABLE = {"dose": DOSE, "copy": DOSE + RNG.normal(0, 0.2, 80), "y": DOSE + RNG.normal(0, 0.5, 80)}
MODEL = {"prior": "gaussian", "hidden": 2}


@pytest.fixture(scope="module", params=NARROW)
def narrow(request):
    return priorscope.fit(TABLE, **MODEL, inference=request.param)


def test_no_input_is_tested_against_noise(narrow):
    importance = narrow.importance()
    assert importance.attrs["told_from_noise"] == {"y": []}
    assert "no input is tested against noise" in importance.attrs["sentence"]
    assert "cannot test against noise" in narrow.effect("copy").attrs["sentence"]


def test_checks_are_refused_since_no_row_can_be_left_out(narrow):
    with pytest.raises(priorscope.PriorscopeError, match="leave each row out"):
        narrow.checks()


@pytest.mark.parametrize("inference", ["laplace-approximation", "full-rank"])
def test_a_full_gaussian_finds_the_dose_and_not_the_noise(inference):
    table = TABLE | {"copy": RNG.permutation(DOSE)}
    importance = priorscope.fit(table, **MODEL, inference=inference).importance()
    assert importance.attrs["told_from_noise"] == {"y": ["dose"]}


def test_an_ensembles_beliefs_are_judged_by_mcmc():
    """The belief is true, though not where the members happen to agree."""
    table = {"dose": DOSE, "y": TABLE["y"]}
    options = MODEL | {"beliefs": ["dose=0: -0.01 to 0.01"]}
    own, exact = (
        priorscope.fit(table, **options, inference=name).beliefs().iloc[0]
        for name in ("deep-ensemble", "mcmc")
    )
    assert not own["conflict"]
    assert own["plain_upper"] == exact["plain_upper"]


def test_a_gap_to_another_model_says_so(narrow):
    same, other = (priorscope.fit(TABLE, **MODEL | {"hidden": units}) for units in (2, 0))
    assert "another model" not in narrow.gap(same).attrs["sentence"]
    assert "another model" in narrow.gap(other).attrs["sentence"]


def test_fit_and_compare_approximate_the_same_default_model():
    compared = priorscope.compare(TABLE, inference=["map"], folds=2).models.iloc[0]
    assert (compared["prior"], compared["residual"], compared["hidden"]) == ("moderate-ard", "t", 8)


def test_a_single_curve_has_no_monte_carlo_error():
    compared = priorscope.compare(TABLE, hidden=[0, 2], priors="gaussian", inference="map", folds=2)
    assert list(compared.models["monte_carlo_error"]) == [0, 0]
    assert re.search(r"the curve moves by up to [\d.]+ over", compared._findings.notes[-1])


def test_a_finding_is_called_approximate_in_one_word(narrow):
    assert narrow.effect("dose").attrs["sentence"].endswith(" (approximate).")
