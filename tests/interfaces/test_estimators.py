import numpy as np
import pandas as pd
import pyarrow
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import priorscope
from priorscope.estimators import PriorscopeClassifier, PriorscopeRegressor

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
QUICK = {"hidden": 2, "max_iterations": 32, "options": {"warmup": 60}}


@parametrize_with_checks([PriorscopeRegressor(**QUICK), PriorscopeClassifier(**QUICK)])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_it_predicts_what_fit_does_and_passes_over_a_constant_input():
    rng = np.random.default_rng(0)
    x = pd.DataFrame({"y": rng.normal(size=60), "level": 1.0})
    target = np.sin(x["y"]) + rng.normal(0, 0.1, 60)
    model = PriorscopeRegressor(hidden=2).fit(x, target)
    expected = priorscope.fit({"y": x["y"], "t": target}, hidden=2, max_iterations=1000).predict(
        x, noise=True
    )["t"]
    np.testing.assert_allclose(model.predict(x), expected["mean"])
    np.testing.assert_allclose(model.predict_interval(x), expected[["lower", "upper"]])
    assert model.result_.importance().index.tolist() == ["y"]


def test_twelve_classes_keep_their_order_in_cross_validation():
    labels = np.arange(12).repeat(6) * 5 - 20
    x = np.column_stack([np.cos(labels / 10), np.sin(labels / 10)])
    model = PriorscopeClassifier(
        "gaussian", 0, max_iterations=32, options={"warmup": 60, "widths": {"input_weights": "30"}}
    )
    named = model.fit(x, labels).result_.predict({"x0": x[:, 0], "x1": x[:, 1]})
    np.testing.assert_allclose(
        named["5", "mean"], model.predict_proba(x)[:, list(model.classes_).index(5)]
    )
    assert cross_val_score(model, x, labels, cv=2).min() > 0.9


LINEAR = {"prior": "gaussian", "hidden": 0, "max_iterations": 200}


def regional_table(levels):
    """The second region lies 3 above the others."""
    rng = np.random.default_rng(0)
    codes = np.tile(np.arange(levels), 20)
    x = pd.DataFrame({"region": 10 * codes + 1, "size": rng.normal(size=len(codes))})
    return x, 3.0 * (codes == 1) + x["size"] + rng.normal(0, 0.1, len(codes))


@pytest.mark.parametrize("levels", [2, 4])
@pytest.mark.parametrize("way", ["option", "category", "text", "arrow"])
def test_new_rows_are_coded_as_the_training_rows_were(way, levels):
    x, y = regional_table(levels)
    options = {"categorical": ["region"]} if way == "option" else {}
    if way == "category":
        x["region"] = x["region"].astype("category")
    elif way != "option":
        x["region"] = "area " + x["region"].astype(str)
    new = x.iloc[[1, 0]].assign(size=0.0)
    as_given = pyarrow.table if way == "arrow" else lambda table: table
    model = PriorscopeRegressor(**LINEAR, options=options)
    model.fit(as_given(x), y)
    predicted = model.predict(as_given(new))
    expected = priorscope.fit(x.assign(y=y), **LINEAR, **options).predict(new)["y", "mean"]
    np.testing.assert_allclose(predicted, expected)
    np.testing.assert_allclose(predicted, [3, 0], atol=0.1)  # over 4 standard errors


@pytest.mark.parametrize("as_text", [False, True])
def test_an_arrays_column_can_be_listed_as_labels(as_text):
    x, _ = regional_table(4)
    if as_text:
        x["region"] = "area " + x["region"].astype(str)
    model = PriorscopeClassifier(**LINEAR, options={"categorical": ["x0"]})
    is_second = x.index % 4 == 1
    assert model.fit(x.to_numpy(), is_second).score(x.to_numpy(), is_second) == 1


def test_an_unknown_or_missing_label_is_refused():
    x, y = regional_table(2)
    x["region"] = x["region"].map({1: "north", 11: "south"})
    model = PriorscopeRegressor(**LINEAR).fit(x, y)
    with pytest.raises(ValueError, match="'north', 'south', but row 1 has 'west'"):
        model.predict(x.assign(region="west"))
    with pytest.raises(ValueError, match="NaN, in 'region'"):
        model.fit(x.assign(region=x["region"].mask(x.index == 3)), y)
