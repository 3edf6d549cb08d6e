"""A Gaussian process whose values are sampled, in coordinates in which they are nearly white.

Softmax ignores the sum of its q latent functions, so only q − 1 orthonormal contrasts are sampled.
Numbers have a function for each target. Each is f = L v at the rows and at any beliefs' points,
with L Lᵀ = K. Warm-up averages a quadratic, b f − ½ W f², that follows each row's log-likelihood.
Under it v has precision A = I + Lᵀ W L. With J reversing the order of the points, J A J = R Rᵀ, and
the position is ξ = Rᵀ J v − R⁻¹ J Lᵀ b. Beliefs that are intervals add to both. A change of K at a
fixed ξ then carries f along. The density stays exact.

The reversal makes the map from ξ to f the Cholesky factor of f's own covariance. So f moves only
if that does, which matters where separated classes leave f far from Gaussian.

Classes that never mingle fix the sign of f, and not its size. So a contrast's quadratic is in f/u,
where the unit u is a power of the prior's spread, and that power nears 1 as its classes part.

The walls' own points come last and have no quadratic, so R is the identity there. Only its leading
block is kept: that of the *pulled* points, which are the rows' and the intervals'.
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from priorscope._arrays import Floats, Ints
from priorscope._compiled import (
    Arguments,
    Indirect,
    clear,
    combine,
    copy,
    entry_point,
    factorise,
    implements,
    kernel,
    log_diagonal,
    multiply_by_factor,
    outlined,
    solve_with_factor,
    square_factor,
    squared_length,
)
from priorscope._functions.process import FIRST_RELEVANCE, Signal, fill_signal, nugget_of
from priorscope._hierarchy import Hierarchy, draw_hierarchy, log_hyperprior, update_node
from priorscope._likelihoods import (
    adjust_quadratic,
    learn_quadratic,
    output_log_likelihood,
    output_score,
    update_likelihood,
)
from priorscope._posterior.believing import learn_lines, tighten_for
from priorscope._posterior.gathered_beliefs import (
    Gathered,
    GatheredBeliefs,
    add_gathered_intervals,
    add_gathered_walls,
    gather,
    gathered_log_factor,
    scatter,
)
from priorscope._posterior.target import (
    draw_from_prior,
    keep_covariance,
    learn_sites,
    log_likelihood,
    log_prior,
    posterior_gradient,
    record,
    tighten,
    try_covariance,
    update_hyperparameters,
    wall_depth,
    wall_gradient,
)

# Of a class's mean curvature, which overstates how tightly a one-sided likelihood holds f.
_SITE_SHARE = 0.5
_FAR_POINTS = 8  # the first in the order, between which the prior's spread is taken


class SampledTarget(NamedTuple):
    signal: Signal
    order: Ints  # (points,): the place of each among the model's
    jitters: Floats  # (points,): the variance that each adds to K's diagonal
    likelihood: Indirect
    is_gaussian: bool  # whether the likelihood's own parameters fix its quadratic
    state: Floats  # the likelihood's parameters
    contrasts: Floats  # (outputs, m)
    unit_powers: Floats  # (m,)
    tree: Hierarchy
    last_logs: Floats  # the tree's state before a try
    weight: float
    side: Ints  # (1,): which half of each of the next three arrays is in use
    roots: Floats  # (2, points, padded points): L
    factors: Floats  # (2, m, pulled points, padded): R
    centres: Floats  # (2, m, padded points): R⁻¹ Lᵀ b
    curvature: Floats  # (m, padded points): W
    pull: Floats  # (m, padded points): b
    white: Floats  # (m, padded points): v
    latent: Floats  # (m, padded points): f
    to_latent: Floats  # (m, padded points): a gradient with respect to f
    outputs: Floats  # (outputs, padded points)
    to_outputs: Floats
    rows: Gathered  # the likelihood's
    row_curvature: Floats  # (outputs or outputs², padded rows)
    row_pull: Floats  # (outputs, padded rows)
    beliefs: GatheredBeliefs
    interval_row: Floats  # (padded points,)
    arguments: Arguments  # for L
    pulled_arguments: Arguments  # for R


@outlined
def _factorise_covariance(target: SampledTarget) -> bool:
    root = target.roots[target.side[0]]
    logs = target.tree.log_precisions
    fill_signal(target.signal, logs)
    for a in range(len(root)):
        copy(target.signal.values[a, : a + 1], root[a])
        root[a, a] += nugget_of(target.signal, logs) + target.jitters[a]
    return factorise(root, target.arguments)


@kernel
def _unit(target: SampledTarget, g: int) -> float:
    root = target.roots[target.side[0]]
    variance = 1.0
    for a in range(1, min(_FAR_POINTS, len(root))):
        variance += root[a, a] ** 2 / (_FAR_POINTS - 1)
    return math.pow(variance, 0.5 * target.unit_powers[g])


@kernel
def _reverse(target: SampledTarget, vector: Floats) -> None:
    """vector ← J vector, for the pulled points."""
    last = target.factors.shape[2] - 1
    for a in range((last + 1) // 2):
        vector[a], vector[last - a] = vector[last - a], vector[a]


@kernel
def _reverse_symmetric(matrix: Floats) -> None:
    """matrix ← J matrix J, in the lower triangle."""
    last = len(matrix) - 1
    for a in range(last + 1):
        for b in range(min(a + 1, last - a)):
            matrix[a, b], matrix[last - b, last - a] = matrix[last - b, last - a], matrix[a, b]


@kernel
def _add_interval_rows(target: SampledTarget, g: int, factor: Floats, centre: Floats) -> None:
    """Among several classes an interval would tie their functions together, and is left out."""
    believing = target.beliefs.believing
    row = target.interval_row
    if len(target.outputs) != len(target.latent):
        return
    for place, term in enumerate(believing.intervals.terms):
        if term.source != g:
            continue
        for a in range(len(factor)):
            row[a] = 0.0
        for point in range(term.first, term.stop):
            row[target.beliefs.intervals.places[point]] += believing.lines[g, point]
        multiply_by_factor(target.roots[target.side[0]], row, True, target.arguments)
        for a in range(len(factor)):
            centre[a] += row[a] * believing.targets[place]
            for b in range(a + 1):
                factor[a, b] += row[a] * row[b]


@outlined
def _factorise_precisions(target: SampledTarget) -> bool:
    root = target.roots[target.side[0]]
    side = target.side[0]
    arguments = target.pulled_arguments
    for g in range(len(target.latent)):
        factor = target.factors[side, g]
        centre = target.centres[side, g]
        unit = _unit(target, g)
        for a in range(len(factor)):
            site = math.sqrt(target.curvature[g, a]) / unit
            for b in range(a + 1):
                factor[a, b] = site * root[a, b]
        square_factor(factor, arguments)
        for a in range(len(factor)):
            factor[a, a] += 1.0
        for a in range(len(centre)):
            centre[a] = target.pull[g, a] / unit
        multiply_by_factor(root, centre, True, target.arguments)
        _add_interval_rows(target, g, factor, centre)
        _reverse_symmetric(factor)
        _reverse(target, centre)
        if not factorise(factor, arguments):
            return False
        solve_with_factor(factor, centre, False, arguments)
    return True


@entry_point
def prepare(target: SampledTarget) -> bool:
    """Call this after setting the hyperparameters from Python."""
    return _factorise_covariance(target) and _factorise_precisions(target)


@implements(try_covariance, SampledTarget)
def _try_covariance(target: SampledTarget, log_precisions: Floats) -> bool:
    copy(target.tree.log_precisions, target.last_logs)
    copy(log_precisions, target.tree.log_precisions)
    target.side[0] = 1 - target.side[0]
    is_possible = log_hyperprior(target.tree, log_precisions) > -math.inf
    return is_possible and _factorise_covariance(target) and _factorise_precisions(target)


@implements(keep_covariance, SampledTarget)
def _keep_covariance(target: SampledTarget, is_kept: bool) -> None:
    if not is_kept:
        copy(target.last_logs, target.tree.log_precisions)
        target.side[0] = 1 - target.side[0]


@outlined
def _fill_outputs(target: SampledTarget, xi: Floats) -> float:
    """Returns the log-likelihood at full weight."""
    side = target.side[0]
    rows = len(target.signal.values)
    for g in range(len(target.latent)):
        white = target.white[g]
        latent = target.latent[g]
        for a in range(rows):
            white[a] = xi[g * rows + a] + target.centres[side, g, a]
        solve_with_factor(target.factors[side, g], white, True, target.pulled_arguments)
        _reverse(target, white)
        copy(white, latent)
        multiply_by_factor(target.roots[side], latent, False, target.arguments)
    combine(target.contrasts, target.latent, target.outputs)
    gather(target.rows, target.outputs)
    return output_log_likelihood(target.likelihood, target.rows.outputs)


@implements(log_likelihood, SampledTarget)
def _log_likelihood(target: SampledTarget, xi: Floats) -> float:
    return target.weight * _fill_outputs(target, xi)


@implements(log_prior, SampledTarget)
def _log_prior(target: SampledTarget, xi: Floats) -> float:
    """With the hyperparameters' own, and the Jacobian of ξ."""
    result = log_hyperprior(target.tree, target.tree.log_precisions)
    for g in range(len(target.latent)):
        factor = target.factors[target.side[0], g]
        result -= 0.5 * squared_length(target.white[g])
        result -= log_diagonal(factor, len(factor))
    return result + gathered_log_factor(target.beliefs, target.outputs)


@kernel
def _fill_scores(target: SampledTarget) -> None:
    """Write the likelihood's gradient into `to_outputs`."""
    output_score(target.likelihood, target.rows.outputs, target.weight, target.rows.gradient)
    clear(target.to_outputs)
    scatter(target.rows, target.to_outputs)


@outlined
def _carry_back(target: SampledTarget, prior_share: float, gradient: Floats) -> None:
    """From `to_outputs` to the gradient in ξ, with this much of the gradient of v's own prior."""
    side = target.side[0]
    points = len(target.signal.values)
    combine(target.contrasts.T, target.to_outputs, target.to_latent)
    for g in range(len(target.latent)):
        own = gradient[g * points : (g + 1) * points]
        copy(target.to_latent[g, :points], own)
        multiply_by_factor(target.roots[side], own, True, target.arguments)
        for a in range(points):
            own[a] -= prior_share * target.white[g, a]
        _reverse(target, own)
        solve_with_factor(target.factors[side, g], own, False, target.pulled_arguments)


@implements(posterior_gradient, SampledTarget)
def _posterior_gradient(target: SampledTarget, xi: Floats, gradient: Floats) -> None:
    _fill_scores(target)
    add_gathered_intervals(target.beliefs, target.to_outputs)
    _carry_back(target, 1.0, gradient)


@implements(wall_depth, SampledTarget)
def _wall_depth(target: SampledTarget) -> float:
    return float(target.beliefs.believing.depth[0])


@implements(wall_gradient, SampledTarget)
def _wall_gradient(target: SampledTarget, xi: Floats, gradient: Floats) -> None:
    clear(target.to_outputs)
    add_gathered_walls(target.beliefs, target.to_outputs)
    _carry_back(target, 0.0, gradient)


@implements(tighten, SampledTarget)
def _tighten(target: SampledTarget, age: int) -> bool:
    return tighten_for(target.beliefs.believing, age)


@kernel
def _follow_noise(target: SampledTarget) -> None:
    adjust_quadratic(target.likelihood, target.weight, target.row_curvature, target.row_pull)
    for g in range(len(target.latent)):
        for row, a in enumerate(target.rows.places):
            target.curvature[g, a] = target.row_curvature[g, row]
            target.pull[g, a] = target.row_pull[g, row]


@kernel
def _average_class_sites(target: SampledTarget, rate: float) -> None:
    """A row's curvature along a contrast is that contrast's variance over the classes."""
    contrasts = target.contrasts
    count = len(contrasts)
    _fill_scores(target)
    combine(contrasts.T, target.to_outputs, target.to_latent)
    for g in range(len(target.latent)):
        unit = _unit(target, g)
        for row, a in enumerate(target.rows.places):
            bend = 0.0
            for c in range(count):
                for d in range(count):
                    entry = target.row_curvature[c * count + d, row]
                    bend += contrasts[c, g] * entry * contrasts[d, g]
            bend = _SITE_SHARE * max(bend, 0.0)
            slope = target.to_latent[g, a] + bend * target.latent[g, a]
            target.curvature[g, a] += rate * (bend * unit * unit - target.curvature[g, a])
            target.pull[g, a] += rate * (slope * unit - target.pull[g, a])


@outlined
def _whiten_anew(target: SampledTarget, xi: Floats) -> None:
    """After the sites have changed, give the point last evaluated its new position."""
    side = target.side[0]
    points = len(target.signal.values)
    if not _factorise_precisions(target):  # at an enormous scale. Without sites, it cannot fail.
        clear(target.curvature)
        clear(target.beliefs.believing.lines)
        _factorise_precisions(target)
    for g in range(len(target.latent)):
        own = xi[g * points : (g + 1) * points]
        copy(target.white[g, :points], own)
        _reverse(target, own)
        multiply_by_factor(target.factors[side, g], own, True, target.pulled_arguments)
        for a in range(points):
            own[a] -= target.centres[side, g, a]


@implements(learn_sites, SampledTarget)
def _learn_sites(target: SampledTarget, xi: Floats, rate: float) -> None:
    quadratic = target.row_curvature, target.row_pull, rate if target.is_gaussian else 1.0
    learn_quadratic(target.likelihood, target.rows.outputs, target.weight, *quadratic)
    if target.is_gaussian:
        _follow_noise(target)
    else:
        _average_class_sites(target, rate)
    learn_lines(target.beliefs.believing, target.beliefs.intervals.outputs, rate)
    _whiten_anew(target, xi)


@implements(update_hyperparameters, SampledTarget)
def _update_hyperparameters(target: SampledTarget, xi: Floats, rng: Generator) -> None:
    """The relevances' common level, on which K does not depend, and any noise."""
    update_node(target.tree, FIRST_RELEVANCE - 1, 0.0, 0.0, rng)
    if not target.is_gaussian:
        return
    _fill_outputs(target, xi)
    update_likelihood(target.likelihood, target.rows.outputs, target.weight, rng)
    if target.weight > 0.0:
        _follow_noise(target)
        _whiten_anew(target, xi)


@implements(draw_from_prior, SampledTarget)
def _draw_from_prior(target: SampledTarget, xi: Floats, rng: Generator) -> float:
    """Only for classes with no beliefs. No sites have been learnt, so R stays the identity."""
    draw_hierarchy(target.tree, rng)
    _factorise_covariance(target)
    for index in range(len(xi)):
        xi[index] = rng.standard_normal()
    return 0.0


@implements(record, SampledTarget)
def _record(target: SampledTarget, xi: Floats, draw: Floats) -> float:
    """The outputs at each point, then the hyperparameters, then the likelihood's parameters."""
    result = _fill_outputs(target, xi)
    count = len(target.outputs)
    for a, place in enumerate(target.order):
        for c in range(count):
            draw[place * count + c] = target.outputs[c, a]
    rest = draw[len(target.signal.values) * count :]
    copy(target.tree.log_precisions, rest)
    copy(target.state, rest[len(target.tree.log_precisions) :])
    return result
