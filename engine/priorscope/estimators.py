"""Priorscope as scikit-learn estimators. They need the `sklearn` extra."""

import dataclasses
import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from priorscope._analysis import band as _band
from priorscope._api import recipe as _recipe
from priorscope._api import sampled as _sampled
from priorscope._settings import LEVEL as _LEVEL
from priorscope._settings import NO_TIME_LIMIT as _NO_TIME_LIMIT

__all__ = ["PriorscopeClassifier", "PriorscopeRegressor"]


class _Estimator(BaseEstimator):
    def __init__(
        self,
        prior: Any = "ard",
        hidden: float = 8,
        *,
        max_iterations: int = 1000,
        random_state: Any = 1,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.prior, self.hidden, self.options = prior, hidden, options
        self.max_iterations, self.random_state = max_iterations, random_state

    def _fit_to(self, x: Any, y: Any, task: str) -> Self:
        self._is_used = ~np.isclose(x.min(axis=0), x.max(axis=0), rtol=1e-14, atol=1e-150)
        if not self._is_used.any():
            raise ValueError("Every input is constant. Give at least one that varies.")
        names = getattr(self, "feature_names_in_", [f"x{at}" for at in range(x.shape[1])])
        table = pd.DataFrame(x, columns=names).loc[:, self._is_used]
        inputs, target = list(table), "y"
        while target in inputs:
            target += "_"
        is_seed = isinstance(self.random_state, int)
        seed = (
            self.random_state
            if is_seed
            else int(check_random_state(self.random_state).randint(2**31))
        )
        # A limit by the clock would make two fits of the same data differ.
        usual = {"task": task, "max_seconds": _NO_TIME_LIMIT, "seed": seed}
        given = {"prior": self.prior, "hidden": self.hidden, "max_iterations": self.max_iterations}
        options: dict[str, Any] = usual | given | (self.options or {})
        roles = {"inputs": inputs, "target": target}
        data, model, sampler = _recipe(table.assign(**{target: y}), options | roles)
        if hasattr(self, "classes_"):  # which were given by their places
            data = dataclasses.replace(data, output_names=tuple(map(str, self.classes_)))
        self.result_ = _sampled(data, model, sampler)
        if not self.result_.converged:
            warnings.warn(self.result_.message, ConvergenceWarning, stacklevel=3)
        return self

    def _bands(self, x: Any, level: float = 0.95, noise: bool = False) -> Any:
        check_is_fitted(self)
        rows, run = validate_data(self, x, reset=False, dtype=float), self.result_._snapshot
        return _band(run.model, run.pooled(), rows[:, self._is_used], level, noise)


_ARGUMENTS = """

    Constant inputs are left out. After `fit`, `result_` is the `Result`.

    Args:
        prior: A prior's name, or a `priorscope.Prior`.
        hidden: The number of hidden units.
        max_iterations: Where sampling stops, with a warning, if it has not converged.
        random_state: The seed.
        options: Any further options of `priorscope.fit`, such as {"residual": "t"}.
    """


class PriorscopeRegressor(RegressorMixin, _Estimator):
    __doc__ = (
        "A Bayesian neural network for one number, or with {'task': 'counts'} a count." + _ARGUMENTS
    )

    def fit(self, X: Any, y: Any) -> Self:
        """Sample the posterior.

        Args:
            X: The inputs, as (rows, inputs).
            y: The target, as (rows,).
        """
        x, y = validate_data(self, X, y, dtype=float, y_numeric=True, ensure_min_samples=2)
        return self._fit_to(x, y.astype(float), "regression")

    def predict(self, X: Any) -> Any:
        """The posterior mean.

        Args:
            X: The inputs, as (rows, inputs).
        """
        return self._bands(X).mean[:, 0]

    def predict_interval(self, X: Any, level: float = 0.95) -> Any:
        """The lower and upper ends of each new outcome's interval, as (rows, 2).

        Args:
            X: The inputs, as (rows, inputs).
            level: The probability inside it.
        """
        bands = self._bands(X, _LEVEL.checked(level) or 0, noise=True)
        return np.hstack([bands.lower, bands.upper])


class PriorscopeClassifier(ClassifierMixin, _Estimator):
    __doc__ = "A Bayesian neural network for two to thirty classes." + _ARGUMENTS

    def fit(self, X: Any, y: Any) -> Self:
        """Sample the posterior.

        Args:
            X: The inputs, as (rows, inputs).
            y: Each row's class, as (rows,).
        """
        x, y = validate_data(self, X, y, dtype=float, ensure_min_samples=2)
        check_classification_targets(y)
        self.classes_, places = np.unique(y, return_inverse=True)
        return self._fit_to(x, places, "classification")

    def predict_proba(self, X: Any) -> Any:
        """The posterior mean probability of each of `classes_`.

        Args:
            X: The inputs, as (rows, inputs).
        """
        return self._bands(X).mean

    def predict(self, X: Any) -> Any:
        """The most probable class.

        Args:
            X: The inputs, as (rows, inputs).
        """
        places = self.predict_proba(X).argmax(axis=1)
        return self.classes_[places]
