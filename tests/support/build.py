"""Shortcuts from a few arrays or a bundled name to the engine's objects."""

import numpy as np
import pandas as pd

from priorscope._analysis import Units
from priorscope._data.prepare import load_dataset, prepare
from priorscope._data.source import Source
from priorscope._inference.building import build_model
from priorscope._posterior.target import evaluate
from priorscope._settings.data import DataSettings
from priorscope._settings.model import ModelSettings
from priorscope._tables.reading import Reading


def dataset(x, y, groups=None, **settings):
    inputs = pd.DataFrame(np.asarray(x, dtype=float)).add_prefix("x")
    targets = pd.DataFrame(np.asarray(y, dtype=float)).add_prefix("y")
    table = pd.concat([inputs, targets], axis=1)
    roles = {"inputs": list(inputs), "target": list(targets), "standardize": False}
    if groups is not None:
        table["group"], roles["groups"] = np.asarray(groups, dtype=float), "group"
    return prepare(Source("test", Reading(table)), DataSettings(**roles | settings))


def regression_of(x, y, groups=None, **settings):
    return build_model(dataset(x, y, groups, task="regression"), ModelSettings(**settings))


def target_of(model):
    rng = np.random.default_rng(0)
    return model.new_workspace(rng)[0] if model.settings.prior == "gp" else model.new_target(rng)


def model_of(x, labels, **settings):
    return build_model(dataset(x, labels), ModelSettings(**settings))


def sepal_model(**settings):
    return build_model(load_dataset(DataSettings(inputs="sepal_length")), ModelSettings(**settings))


def evaluated(target, points):
    """(log-likelihoods, log priors, gradients)."""
    points = np.array(points, dtype=float, ndmin=2)
    terms, gradients = np.zeros((len(points), 2)), np.zeros_like(points)
    evaluate(target, points, terms, gradients)
    return terms[:, 0], terms[:, 1], gradients


def counts_of(x, y, **settings):
    return build_model(dataset(x, y, task="counts"), ModelSettings(**settings))


def noise_of(model):
    return getattr(model.likelihood, "noise", None)


def units_of(clusters):
    return Units(clusters, np.ones(len(clusters)), np.ones(len(clusters)))
