"""A Gaussian process: a covariance, and the solver that conditions it on noisy rows."""

from priorscope._functions.process.covariance import COVARIANCES
from priorscope._functions.process.signal import (
    FIRST_RELEVANCE,
    CovarianceFunction,
    Signal,
    add_diagonal_gradient,
    add_row_gradient,
    fill_signal,
    nugget_of,
)
from priorscope._functions.process.solver import Conditioned
