"""Other libraries' predictions for held-out rows. Inputs and targets arrive standardised."""

import os

import numpy as np
from scipy.special import logsumexp
from scipy.stats import norm

from priorscope._arrays import Flags, Floats, Ints

_BDE_CHAINS = 8
_MOST_ROWS_FOR_ARD = 1200  # with more, a process with a length scale for each input is too slow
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
# Four chains from stochtree's warm starts, with 1,000 draws in all.
_BART = {"num_gfr": 10, "num_burnin": 100, "num_mcmc": 250}
_BART_CHAINS = {"num_chains": 4, "random_seed": 0}
_VARIANCE_TREES = 50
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


def bart_numbers(x: Floats, y: Floats, new_x: Floats, new_y: Floats) -> tuple[Floats, Floats]:
    """With a second forest for the variance."""
    from stochtree import BARTModel

    model = BARTModel()
    model.sample(
        x,
        y,
        general_params=_BART_CHAINS | {"sample_sigma2_global": False},
        variance_forest_params={"num_trees": _VARIANCE_TREES},
        **_BART,
    )
    predicted = model.predict(new_x)
    means = predicted["y_hat"].T
    sigmas = np.sqrt(predicted["variance_forest_predictions"].T)
    densities = logsumexp(norm.logpdf(new_y, means, sigmas), axis=0) - np.log(len(means))
    return densities, means.mean(axis=0)


def _bart_chance(x: Floats, is_member: Flags, new_x: Floats) -> Floats:
    from stochtree import BARTModel, OutcomeModel

    probit = {"outcome_model": OutcomeModel("binary", "probit"), "sample_sigma2_global": False}
    model = BARTModel()
    model.sample(x, is_member.astype(float), general_params=_BART_CHAINS | probit, **_BART)
    return np.asarray(model.predict(new_x, type="mean", terms="y_hat", scale="probability"))


def bart_classes(x: Floats, y: Ints, new_x: Floats) -> Floats:
    """Its probit model has two classes. Of more, each is set against the rest."""
    if y.max() == 1:
        chance = _bart_chance(x, y == 1, new_x)
        return np.column_stack([1 - chance, chance])
    chances = np.column_stack([_bart_chance(x, y == label, new_x) for label in np.unique(y)])
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


def _length_scales(x: Floats) -> Floats | float:
    return np.ones(x.shape[1]) if len(x) <= _MOST_ROWS_FOR_ARD else 1.0


def process_numbers(x: Floats, y: Floats, new_x: Floats, new_y: Floats) -> tuple[Floats, Floats]:
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import RBF, WhiteKernel

    kernel = 1.0 * RBF(_length_scales(x)) + WhiteKernel(0.1)
    means, sigmas = GaussianProcessRegressor(kernel).fit(x, y).predict(new_x, return_std=True)
    return norm.logpdf(new_y, means, sigmas), means


def process_classes(x: Floats, y: Ints, new_x: Floats) -> Floats:
    from sklearn.gaussian_process import GaussianProcessClassifier
    from sklearn.gaussian_process.kernels import RBF

    kernel = 1.0 * RBF(np.sqrt(x.shape[1]) * _length_scales(x))
    return np.asarray(GaussianProcessClassifier(kernel).fit(x, y).predict_proba(new_x))


PEERS = {
    "bde": (bde_numbers, bde_classes),
    "BART": (bart_numbers, bart_classes),
    "scikit-learn's GP": (process_numbers, process_classes),
}
