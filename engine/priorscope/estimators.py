"""Priorscope as scikit-learn estimators. They need the `sklearn` extra."""

import dataclasses
import warnings
from collections.abc import Sequence as _Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    validate_data,
)

from priorscope._analysis import band as _band
from priorscope._api import recipe as _recipe
from priorscope._api import sampled as _sampled
from priorscope._data import DEFAULT_HIDDEN as _DEFAULT_HIDDEN
from priorscope._settings import LEVEL as _LEVEL
from priorscope._settings import NO_TIME_LIMIT as _NO_TIME_LIMIT
from priorscope._tables import MOST_CELLS as _MOST_CELLS
from priorscope._tables import MOST_ROWS as _MOST_ROWS
from priorscope._tables import as_frame as _as_frame
from priorscope._tables import is_table as _is_table

__all__ = ["PriorscopeClassifier", "PriorscopeRegressor"]


class _Estimator(BaseEstimator):
    def __init__(
        self,
        prior: Any = None,
        hidden: float | None = None,
        *,
        layers: int | None = None,
        beliefs: _Sequence[str] = (),
        max_iterations: int = 1000,
        random_state: Any = 1,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.prior = prior
        self.hidden = hidden
        self.layers = layers
        self.beliefs = beliefs
        self.max_iterations = max_iterations
        self.random_state = random_state
        self.options = options

    def _table(self, x: Any, *, is_training: bool) -> pd.DataFrame:
        """The inputs, checked as scikit-learn expects. A table's columns keep their types."""
        fewest_rows = 2 if is_training else 1
        if _is_table(x):
            table = _as_frame(x).reset_index(drop=True)
            validate_data(self, table, reset=is_training, skip_check_array=True)
            _require_complete(table, fewest_rows, self)
        else:
            # Only a column that is listed as labels can hold text in an array.
            dtype = None if (self.options or {}).get("categorical") else float
            array = validate_data(
                self, x, reset=is_training, dtype=dtype, ensure_min_samples=fewest_rows
            )
            table = pd.DataFrame(array).infer_objects()
        unnamed = [f"x{place}" for place in range(table.shape[1])]
        table = table.set_axis(getattr(self, "feature_names_in_", unnamed), axis="columns")
        return table.astype(dict.fromkeys(table.select_dtypes(bool).columns, float))

    def _seed(self) -> int:
        if isinstance(self.random_state, int):
            return self.random_state
        return int(check_random_state(self.random_state).randint(2**31))

    def _fit_to(self, table: pd.DataFrame, y: Any, task: str) -> Self:
        check_consistent_length(table, y)
        inputs = [name for name in table.columns if _varies(table[name])]
        if not inputs:
            raise ValueError("Every input is constant. Give at least one that varies.")
        target = "y"
        while target in table.columns:
            target += "_"
        # A limit by the clock would make two fits of the same data differ.
        usual = {"task": task, "max_seconds": _NO_TIME_LIMIT, "seed": self._seed()}
        names = "prior", "hidden", "layers", "beliefs", "max_iterations"
        given = {name: getattr(self, name) for name in names if getattr(self, name) is not None}
        if not (self.options or {}).get("preset"):
            usual["hidden"] = _DEFAULT_HIDDEN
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
        table = self._table(x, is_training=False)
        run = self.result_._snapshot
        # The limits on a table's size do not apply to an estimator's predictions.
        widest = max(table.shape[1], len(run.model.data.input_names))
        step = min(_MOST_ROWS, _MOST_CELLS // widest)
        blocks = [table.iloc[start : start + step] for start in range(0, len(table), step)]
        inputs = np.vstack([self.result_.read(block).inputs for block in blocks])
        return _band(run.model, run.pooled(), inputs, level, noise)


def _require_complete(table: pd.DataFrame, fewest_rows: int, estimator: _Estimator) -> None:
    """Refuse gaps and infinities, since an estimator may not drop a row."""
    numbers = table.select_dtypes(["number", "bool"])
    has_only_numbers = numbers.shape == table.shape
    check_array(
        numbers if numbers.shape[1] else np.empty(numbers.shape),
        dtype=float,
        ensure_min_samples=fewest_rows,
        ensure_min_features=int(has_only_numbers),
        estimator=estimator,
        input_name="X",
    )
    with_gaps = table.columns[table.isna().any()]
    if len(with_gaps):
        raise ValueError(f"Input X contains NaN, in {with_gaps[0]!r}. Fill in or drop those rows.")


def _varies(column: "pd.Series[Any]") -> bool:
    if column.dtype.kind != "f":
        return column.nunique() > 1
    return not np.isclose(column.min(), column.max(), rtol=1e-14, atol=1e-150)


_ARGUMENTS = """

    A table's columns of text or of dtype `category` hold labels, as they do for `priorscope.fit`.
    Constant inputs are left out. After `fit`, `result_` is the `Result`.

    Args:
        prior: A prior's name, or a `priorscope.Prior`. None gives the default model of `fit`.
        hidden: The number of hidden units in each layer. None gives 8, or a preset's.
        layers: The number of hidden layers. None gives one, or a preset's.
        beliefs: What you know of the curve, as for `priorscope.fit`. An array's columns are called
            x0, x1 and so on.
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
        y = validate_data(self, y=y, y_numeric=True)
        table = self._table(X, is_training=True)
        return self._fit_to(table, y.astype(float), "regression")

    def predict(self, X: Any) -> Any:
        """The fitted curve at each row, as the `mean` of `Result.predict`.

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
        y = validate_data(self, y=y)
        table = self._table(X, is_training=True)
        check_classification_targets(y)
        self.classes_, places = np.unique(y, return_inverse=True)
        return self._fit_to(table, places, "classification")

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
