"""Other libraries' predictions for held-out rows. Inputs and targets arrive standardised."""

import os

import numpy as np
from scipy.special import logsumexp
from scipy.stats import norm

from priorscope._arrays import Floats, Ints

_BDE_CHAINS = 8
_MOST_ROWS_FOR_ARD = 1200  # with more, the classifier has one length scale for all inputs
# The settings of bde's README. Its lighter ones for classes are meant for iris alone.
_BDE = {
    "hidden_layers": [16, 16],
    "n_members": _BDE_CHAINS,
    "seed": 0,
    "epochs": 200,
    "validation_split": 0.15,
    "lr": 1e-3,
    "weight_decay": 1e-4,
    "warmup_steps": 5000,
    "n_samples": 2000,
    "n_thinning": 2,
    "patience": 10,
}
os.environ["XLA_FLAGS"] = f"--xla_force_host_platform_device_count={_BDE_CHAINS}"


def bde_numbers(x: Floats, y: Floats, new_x: Floats, new_y: Floats) -> tuple[Floats, Floats]:
    """The log density and the mean for each new row."""
    from bde import BdeRegressor
    from bde.loss import GaussianNLL
    from jax.nn import softplus

    fitted = BdeRegressor(loss=GaussianNLL(), **_BDE).fit(x=x, y=y[:, None])
    raw = np.asarray(fitted.predict(new_x, raw=True), float).reshape(-1, len(new_x), 2)
    means, sigmas = raw[..., 0], np.asarray(softplus(raw[..., 1]), float) + 1e-6
    densities = logsumexp(norm.logpdf(new_y, means, sigmas), axis=0) - np.log(len(raw))
    return densities, means.mean(axis=0)


def bde_classes(x: Floats, y: Ints, new_x: Floats) -> Floats:
    from bde import BdeClassifier
    from bde.loss import CategoricalCrossEntropy

    fitted = BdeClassifier(loss=CategoricalCrossEntropy(), **_BDE).fit(x=x, y=y)
    return np.asarray(fitted.predict_proba(new_x), float)


def process_numbers(x: Floats, y: Floats, new_x: Floats, new_y: Floats) -> tuple[Floats, Floats]:
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import RBF, WhiteKernel

    kernel = 1.0 * RBF(np.ones(x.shape[1])) + WhiteKernel(0.1)
    means, sigmas = GaussianProcessRegressor(kernel).fit(x, y).predict(new_x, return_std=True)
    return norm.logpdf(new_y, means, sigmas), means


def process_classes(x: Floats, y: Ints, new_x: Floats) -> Floats:
    from sklearn.gaussian_process import GaussianProcessClassifier
    from sklearn.gaussian_process.kernels import RBF

    scales = np.ones(x.shape[1]) if len(x) <= _MOST_ROWS_FOR_ARD else 1.0
    kernel = 1.0 * RBF(np.sqrt(x.shape[1]) * scales)
    return np.asarray(GaussianProcessClassifier(kernel).fit(x, y).predict_proba(new_x))


PEERS = {
    "bde": (bde_numbers, bde_classes),
    "scikit-learn's GP": (process_numbers, process_classes),
}
