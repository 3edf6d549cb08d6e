"""MacKay's widths are free, so his answer must not depend on the data's units."""

import numpy as np
import pytest

import priorscope

ROWS = 80
NOISE = 0.1
X = np.linspace(-2, 2, ROWS)
ERRORS, USELESS = np.random.default_rng(0).standard_normal((2, ROWS))


def truth(hidden):
    return np.sin(1.5 * X) if hidden else X


def fitted(hidden, inputs, unit=1.0, level=0.0):
    """The curve and the log evidence, both in the units of `truth`."""
    target = (truth(hidden) + NOISE * ERRORS + level) * unit
    result = priorscope.fit(
        inputs | {"y": target}, task="regression", prior="mackay", hidden=hidden, standardize=False
    )
    evidence = result.evidence().log + ROWS * np.log(unit)
    return result.predict(inputs)["y", "mean"] / unit - level, evidence


@pytest.mark.parametrize("hidden", [0, pytest.param(2, marks=pytest.mark.long)])
def test_the_curve_and_the_evidence_are_the_same_in_any_units(hidden):
    curve, evidence = fitted(hidden, {"x": X})
    for input_unit, target_unit in (1e-8, 1), (1e8, 1), (1, 1e-8), (1, 1e8), (1e-40, 1e40):
        scaled_curve, scaled_evidence = fitted(hidden, {"x": X * input_unit}, target_unit)
        np.testing.assert_allclose(scaled_curve, curve, atol=1e-3)
        assert scaled_evidence == pytest.approx(evidence, abs=1e-2)


@pytest.mark.parametrize("hidden", [0, pytest.param(3, marks=pytest.mark.long)])
@pytest.mark.parametrize(
    ("inputs", "level"),
    [({"x": 1e-8 * X, "useless": USELESS}, 0), ({"x": X + 2000}, 0), ({"x": X}, 1e9)],
    ids=["mixed units", "far input", "far target"],
)
def test_the_curve_is_found_far_from_the_usual_sizes(hidden, inputs, level):
    curve, _ = fitted(hidden, inputs, level=level)
    # Up to 13 weights leave an error of about NOISE × √(13 / ROWS). A flat line's is over 0.7.
    assert np.sqrt(np.mean((curve - truth(hidden)) ** 2)) < 2 * NOISE * np.sqrt(13 / ROWS)


def test_classes_are_told_apart_by_a_tiny_input():
    table = {"x": 1e-8 * X, "y": np.where(X + 0.3 * ERRORS > 0, "high", "low")}
    result = priorscope.fit(table, prior="mackay", hidden=0, standardize=False)
    at_left, at_right = result.predict({"x": [-1.5e-8, 1.5e-8]})["high", "mean"]
    assert at_left < 0.05 and at_right > 0.95


@pytest.mark.parametrize(("x", "unit"), [(X + 1e9, 1), (X * 1e-90, 1e90)], ids=["far", "unlike"])
def test_units_beyond_double_precision_are_refused(x, unit):
    with pytest.raises(priorscope.PriorscopeError, match="Standardise the data"):
        fitted(0, {"x": x}, unit)
