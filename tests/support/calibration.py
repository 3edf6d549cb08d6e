"""Simulation-based calibration of the default sampler, shared by a test and a benchmark.

Draw parameters from the prior and data given them, sample the posterior, and rank the truth among
the draws. If the sampler is right the ranks are uniform, and the truth is no more and no less
extreme than the draws are.
"""

from dataclasses import replace

import numpy as np
from scipy import stats

from priorscope import Prior
from priorscope._inference import new_chain
from priorscope._inference.base import Stretch
from priorscope._inference.building import build_model
from priorscope._settings.model import ModelSettings
from priorscope._settings.sampler import SamplerSettings
from support.build import dataset, noise_of

X = np.linspace(-1.5, 2, 12)[:, None]  # few enough for every row to be a probe, and already sorted
GROUPS = np.arange(12) // 6
DRAWS = 39
THINNING = 15
WARMUP = 200
BINS = 10
PERMUTATIONS = 200_000
QUANTITIES = ("prediction at the edge", "prediction in the middle", "log-likelihood", "width")
# Lee's priors spread σ over nine powers of ten, and the appendix's ν = 0.5 does likewise for every
# width. Most data sets would then be noise-free or pure noise, so both are narrowed here.
SIGMA_RANGE = (0.2, 2.0)
WIDTHS = {
    "gaussian": {"noise": "0.5:4"},
    "hierarchical": {
        "input_weights": "x1:2",
        "hidden_biases": "1:2",
        "output_weights": "x1:2",
        "noise": "0.5:4",
    },
    "gp": {"scale": "1:2", "relevance": "1:2:2", "noise": "0.5:4"},
}
WIDTHS |= dict.fromkeys(
    ["laplace", "student-t", "horseshoe", "muller-rios-insua", "moderate-ard"], WIDTHS["gaussian"]
)
WIDTHS["ard"] = WIDTHS["hierarchical"] | {"input_weights": "x1:2:2"}
# (prior, classes or 0 for regression or "counts", residual model, any further settings)
CASES = [
    *((prior, 3, "normal") for prior in ("flat", "jeffreys", "independence-jeffreys")),
    ("reference", 2, "normal"),
    ("gaussian", 3, "normal"),
    ("ard", 2, "normal"),
    *((prior, 0, "normal") for prior in ("flat", "jeffreys", "independence-jeffreys")),
    ("gaussian", 0, "t"),
    ("hierarchical", 0, "normal"),
    ("ard", 0, "group-t"),
    ("ard", 0, "normal"),
    ("ard", 0, "varying"),
    ("gp", 0, "normal"),
    ("gp", 0, "group-t"),
    ("laplace", 3, "normal"),
    ("laplace", 0, "t"),
    *((prior, "counts", "normal") for prior in ("flat", "jeffreys", "laplace")),
    ("student-t", 0, "normal"),
    ("student-t", 3, "normal", {"weight_dof": 1}),
    ("horseshoe", 0, "normal"),
    ("horseshoe", 2, "normal", {"hidden": 0}),
    ("muller-rios-insua", 0, "normal"),
    ("muller-rios-insua", 3, "normal"),
    ("gaussian", 0, "normal", {"activation": "relu"}),
    ("flat", 2, "normal", {"activation": "tanh"}),
    ("jeffreys", 3, "normal", {"hidden": 0}),
    ("gaussian", 0, "t", {"hidden": "inf"}),
    ("gaussian", 0, "normal", {"transform": "log"}),
    ("gaussian", "counts", "negative-binomial"),
    ("gp", 2, "normal"),
    ("gp", 3, "normal"),
    ("gp", 0, "normal", {"covariance": "matern12"}),
    ("gp", 0, "t", {"covariance": "matern52"}),
    ("gp", 2, "normal", {"covariance": "matern32"}),
    ("gp", 0, "normal", {"covariance": "periodic", "period": 1.4}),
    ("flat", 2, "normal", {"layers": 2}),
    ("gaussian", "counts", "normal", {"layers": 3}),
    ("moderate-ard", 0, "t", {"layers": 2}),
    ("gaussian", 0, "normal", {"layers": 2, "beliefs": ["increasing"]}),
    ("own distributions", 2, "normal"),
    ("own function", 2, "normal"),
    ("ard", 0, "t", {"beliefs": ["increasing", "x0=0: -0.5 to 0.5"]}),
    ("jeffreys", 3, "normal", {"beliefs": ["2 increasing"]}),
    ("gaussian", "counts", "normal", {"beliefs": ["convex", "below 30"]}),
    ("gp", 0, "normal", {"beliefs": ["increasing from -1 to 1", "x0=2 vs x0=1: -1 to 0"]}),
]
CASES = [(*case, {})[:4] for case in CASES]


def _logistic_density(w):
    weights = np.concatenate((w[0].ravel(), w[1], w[2].ravel(), w[3]))
    return -np.sum(np.abs(weights) + 2 * np.log1p(np.exp(-np.abs(weights))))


OWN_PRIORS = {
    "own distributions": {"distributions": {"output_weights": stats.expon(scale=2)}},
    "own function": {"log_density": _logistic_density},
}


def _build(data, settings):
    model = build_model(data, settings)
    if noise_of(model) and model.settings.uses("bound"):
        noise_of(model).tree.limits = tuple(-2 * np.log(SIGMA_RANGE[::-1]))
    return model


def _sample(model, rng, count, thinning):
    chain = new_chain(model, SamplerSettings(), rng)
    draws, keep_going = np.zeros((count, model.blocks.width)), np.zeros(1, dtype=bool)
    chain.advance(Stretch(0, WARMUP, WARMUP, True), draws, keep_going)
    chain.advance(Stretch(0, count * thinning, thinning, False), draws, keep_going)
    return draws


def _curves(model, draws):
    """(draws, rows, outputs), on the scale on which any noise is added."""
    curves = model.at_probes(draws)[np.argsort(model.data.probes[:, 0])].transpose(2, 0, 1)
    return np.log(curves) if model.settings.transform == "log" else curves


def _negative_binomial(model, draws, rates):
    shapes = np.exp(model.likelihood_state(draws))[:, None]
    return stats.nbinom(shapes, shapes / (shapes + rates))


def _noise(model, draws):
    if model.settings.residual == "varying":
        return stats.norm(
            scale=model.likelihood.sigmas(model.likelihood_state(draws), X).transpose(2, 0, 1)
        )
    precisions, dofs = noise_of(model).group_parameters(model.likelihood_state(draws))
    spread = [
        np.repeat(cells[:, 0], noise_of(model).sizes, axis=1)[..., None]
        for cells in (dofs, precisions)
    ]
    return stats.t(np.minimum(spread[0], 1e9), scale=spread[1] ** -0.5)


def _quantities(model, draws, observed):
    curves = _curves(model, draws)
    if model.data.task == "regression":
        terms = _noise(model, draws).logpdf(observed - curves)
    elif model.settings.residual == "negative-binomial":
        terms = _negative_binomial(model, draws, curves).logpmf(observed)
    elif model.data.task == "counts":
        terms = stats.poisson.logpmf(observed, curves)
    else:
        terms = observed * np.log(curves)
    return np.column_stack([terms.sum(axis=(1, 2)), curves.reshape(len(curves), -1, order="F")])


def simulated(prior, classes, residual, further, replications, seed=0, data_weight=1.0):
    """The log-likelihood and then each prediction, as (replications, 1 + draws, quantities).

    The truth comes first. A `data_weight` under 1 plants an error.
    """
    rng = np.random.default_rng(seed)
    task, placeholder = {0: ("regression", X + 2), "counts": ("counts", np.arange(12))}.get(
        classes
    ) or ("classification", np.arange(12) % classes)
    data = dataset(X, placeholder, GROUPS, task=task)
    prior = Prior("own", **OWN_PRIORS[prior]) if prior in OWN_PRIORS else prior
    bound = 2 if classes == "counts" else 5
    settings = ModelSettings(
        prior, bound=bound, residual=residual, widths=WIDTHS.get(prior), **further
    )
    template = _build(data, replace(settings, data_weight=data_weight))
    truths = _sample(
        _build(data, replace(settings, data_weight=0)), rng, replications, 4 * THINNING
    )
    result = []
    for truth in truths[:, None]:
        model, curve = _build(data, template.settings), _curves(template, truth)[0]
        if residual == "negative-binomial":
            counts = _negative_binomial(model, truth, curve)
            model.likelihood.observed[:] = counts.rvs((1, 12, 1), rng)[0]
        elif classes == "counts":
            model.likelihood.observed[:] = rng.poisson(curve)
        elif classes:
            model.likelihood.observed[:] = rng.multinomial(1, curve)
        else:
            errors = _noise(model, truth).rvs(size=(1, 12, 1), random_state=rng)[0]
            model.likelihood.observed[:] = curve + errors
        if settings.is_infinite:  # whose chains run on a linear model, with rows in its own order
            rows = replace(data.train, outputs=model.likelihood.observed)
            model = _build(replace(data, train=rows), template.settings)
        draws = np.concatenate([truth, _sample(model, rng, DRAWS, THINNING)])
        result.append(_quantities(model, draws, model.likelihood.observed))
    return np.array(result)


def widened(values, factor):
    """With a planted error: the draws of each prediction lie so many times as far apart."""
    result = values.copy()
    predictions = result[:, 1:, 1:]
    middle = np.median(predictions, axis=1, keepdims=True)
    predictions[:] = middle + factor * (predictions - middle)
    return result


def p_values(values):
    """One for each of QUANTITIES. The first three are chi-square tests of uniform ranks."""
    rng = np.random.default_rng(0)
    ranks = np.lexsort((rng.random(values.shape), values), axis=1).argsort(axis=1)
    bins = ranks[:, 0, [1, 7, 0]] * BINS // (DRAWS + 1)
    uniform = [stats.chisquare(np.bincount(column, minlength=BINS)).pvalue for column in bins.T]
    return [*uniform, _p_of_width(ranks[..., 1:], rng)]


def _p_of_width(ranks, rng):
    """Whether the truths lie too far out among the draws, or too far in, over all the predictions.

    If the sampler is right, any draw could stand in for the truth. That gives the distribution.
    """
    normal_scores = stats.norm.ppf((ranks + 0.5) / (DRAWS + 1))
    extremity = np.mean(normal_scores**2, axis=2)
    stand_ins = sum(rng.choice(own, PERMUTATIONS) for own in extremity)
    observed = extremity[:, 0].sum()
    return 2 * min(np.mean(stand_ins <= observed), np.mean(stand_ins >= observed))
