"""The multinomial likelihood of q classes, given q logits, or q − 1 with the last one zero."""

import math
from typing import NamedTuple

from priorscope._arrays import Floats
from priorscope._compiled.elementary import exp_negative, log
from priorscope._compiled.jit import implements
from priorscope._compiled.lanes import (
    LANES,
    fill,
    larger,
    load,
    sqrt,
    store,
    to_lanes,
    total,
    workspace,
)
from priorscope._likelihoods import interface
from priorscope._samplers.refit import Quadratic


class Softmax(NamedTuple):
    counts: Floats  # (q, rows): cases of each class at each distinct input
    totals: Floats  # (1, rows): zero in the padding
    probabilities: Floats  # (q, rows)


def new_softmax(counts: Floats) -> Softmax:
    """Allocate the workspace for counts of shape (rows, q)."""
    rows, classes = counts.shape
    totals = counts.sum(axis=1, keepdims=True)
    return Softmax(to_lanes(counts), to_lanes(totals), workspace(classes, rows))


@implements(interface.output_log_likelihood, Softmax)
def _log_likelihood(softmax: Softmax, logits: Floats) -> float:
    """Σ_i Σ_g y_ig log p_ig. Leaves p in the workspace."""
    counts, totals, probabilities = softmax
    classes, free = len(counts), len(logits)
    result = fill(0.0)
    for i in range(0, counts.shape[1], LANES):
        top = fill(0.0 if free < classes else -math.inf)
        for g in range(free):
            top = larger(top, load(logits, g, i))
        normaliser = fill(0.0)
        for g in range(classes):
            shifted = (load(logits, g, i) if g < free else fill(0.0)) - top
            odds = exp_negative(shifted)
            store(probabilities, g, i, odds)
            normaliser += odds
            result += load(counts, g, i) * shifted
        result -= load(totals, 0, i) * log(normaliser)
        reciprocal = 1.0 / normaliser
        for g in range(classes):
            store(probabilities, g, i, load(probabilities, g, i) * reciprocal)
    return total(result)


@implements(interface.output_score, Softmax)
def _score(softmax: Softmax, logits: Floats, weight: float, logit_gradient: Floats) -> None:
    """∂ log-likelihood / ∂w_ig = y_ig − n_i p_ig."""
    counts, totals, probabilities = softmax
    for g in range(len(logit_gradient)):
        for i in range(0, counts.shape[1], LANES):
            expected = load(totals, 0, i) * load(probabilities, g, i)
            store(logit_gradient, g, i, weight * (load(counts, g, i) - expected))


@implements(interface.learn_quadratic, Softmax)
def _learn(
    softmax: Softmax, logits: Floats, weight: float, quadratic: Quadratic, rate: float
) -> None:
    """Move running means towards W_i = n_i (diag p_i − p_i p_iᵀ) and b_i = score_i + W_i w_i."""
    counts, totals, probabilities = softmax
    curvature, pull, _ = quadratic
    free = len(logits)
    for i in range(0, counts.shape[1], LANES):
        for g in range(free):
            expected = weight * load(totals, 0, i) * load(probabilities, g, i)
            slope = weight * load(counts, g, i) - expected
            for h in range(free):
                entry = expected * ((1.0 if g == h else 0.0) - load(probabilities, h, i))
                slope += entry * load(logits, h, i)
                mean = load(curvature, g * free + h, i)
                store(curvature, g * free + h, i, mean + rate * (entry - mean))
            store(pull, g, i, load(pull, g, i) + rate * (slope - load(pull, g, i)))


@implements(interface.typical_curvature, Softmax)
def _typical_curvature(softmax: Softmax, row: int) -> float:
    return 0.25 * softmax.totals[0, row]


@implements(interface.information_root, Softmax)
def _root(softmax: Softmax, root: Floats) -> None:
    """The upper triangular C_i with C_iᵀ C_i = n_i (diag p_i − p_i p_iᵀ), as (m · m, rows).

    With tail sums t_g = Σ_{h>g} p_h, C_gg = √(n p_g t_g / t_{g−1}) and C_gh = −C_gg p_h / t_g.
    Nothing is subtracted, so it stays accurate when one class takes nearly all the probability.
    """
    _, totals, probabilities = softmax
    free = len(probabilities) - 1
    for i in range(0, totals.shape[1], LANES):
        tail = load(probabilities, free, i)
        for g in range(free - 1, -1, -1):
            p = load(probabilities, g, i)
            diagonal = sqrt(load(totals, 0, i) * p * (tail / (tail + p)))
            store(root, g * free + g, i, diagonal)
            for h in range(g + 1, free):
                store(root, g * free + h, i, 0.0 - diagonal * (load(probabilities, h, i) / tail))
            tail += p


@implements(interface.root_backward, Softmax)
def _root_backward(softmax: Softmax, elasticity: Floats, logit_gradient: Floats) -> None:
    """Uses ∂ log p_h / ∂w_c = δ_hc − p_c and ∂ log t_g / ∂w_c = [c > g] p_c / t_g − p_c."""
    probabilities = softmax.probabilities
    free = len(probabilities) - 1
    for i in range(0, probabilities.shape[1], LANES):
        tail = load(probabilities, free, i)
        for g in range(free - 1, -1, -1):
            beyond = fill(0.0)
            for h in range(g + 1, free):
                beyond += load(elasticity, g * free + h, i)
            half_row = 0.5 * (beyond + load(elasticity, g * free + g, i))
            wider_tail = tail + load(probabilities, g, i)
            for c in range(free):
                p = load(probabilities, c, i)
                change = 0.0 - half_row * p
                if c == g:
                    change += half_row * (tail / wider_tail)
                elif c > g:
                    change += (half_row - beyond) * (p / tail) - half_row * (p / wider_tail)
                    change += load(elasticity, g * free + c, i)
                store(logit_gradient, c, i, load(logit_gradient, c, i) + change)
            tail = wider_tail
