"""Verdicts on many beliefs from one run. All that a verdict needs is the run without beliefs."""

from functools import cache

from priorscope._analysis import verdict_on
from priorscope._beliefs import read_belief
from priorscope._inference import prior_curves
from priorscope._plots.belief_answers import curves_of


def verdicts(result, texts):
    model = result._snapshot.model
    curves = curves_of(result._snapshot)
    prior = cache(lambda: prior_curves(model.data, model.settings))
    return [verdict_on(read_belief(text, model.data), curves, prior) for text in texts]


def conflicts(result, texts):
    return [verdict.is_conflict for verdict in verdicts(result, texts)]
