import numpy as np
import pandas as pd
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
    expected = priorscope.fit({"y": x["y"], "t": target}, prior="ard", max_iterations=1000).predict(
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
