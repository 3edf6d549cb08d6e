"""Start at exact draws, apply one kind of move, and check that the distribution has not changed.

This works for moves that could never explore the target alone.
"""

import functools

import numpy as np
import pytest

from priorscope._inference import new_chain
from priorscope._inference.base import Stretch
from priorscope._inference.mcmc.chain import Chain
from priorscope._inference.mcmc.moves import REFITS, Move
from priorscope._inference.mcmc.tempering import tempered
from priorscope._posterior.blocks import ACCEPTANCE
from priorscope._settings.sampler import SamplerSettings
from support.build import evaluated, model_of, target_of

BOUND, STARTS = 3.0, 6000
# Off-centre inputs exercise the moves' own scaling, and a small bound exercises the walls.
X = np.array([[-1, 0.5], [0, 2], [1, -1], [2, 1], [3, 0], [0.5, -2], [1.5, 3], [-2, -1.0]])
LABELS = [0, 0, 1, 2, 2, 1, 2, 1]
# Of some 30 statistics, one exceeds this by chance in about one run in 5,000.
LIMIT = 4.5


def small_model(prior):
    if prior == "deep flat":
        return model_of(X, np.minimum(LABELS, 1), prior="flat", hidden=2, layers=2, bound=BOUND)
    return model_of(X, LABELS, prior=prior, hidden=2 if prior == "flat" else 1, bound=BOUND)


@functools.cache
def exact_draws(prior):
    """Rejection sampling from the box, with an envelope of twice the highest density seen."""
    model, rng = small_model(prior), np.random.default_rng(0)
    target, kept, envelope = target_of(model), [], None
    while sum(map(len, kept)) < STARTS:
        points = rng.uniform(-BOUND, BOUND, (500_000, model.layout.size))
        density = np.exp(np.add(*evaluated(target, points)[:2]))
        envelope = envelope or 2 * density.max()
        assert density.max() < envelope
        kept.append(points[rng.random(len(points)) * envelope < density])
    return np.concatenate(kept)[:STARTS]


def shifts_in_standard_errors(model, starts, move):
    chain = new_chain(model, SamplerSettings(path_length=8), np.random.default_rng(move))
    draw, keep_going = np.zeros((1, model.blocks.width)), np.zeros(1, dtype=bool)
    chain.advance(Stretch(0, 200, 200, True), draw, keep_going)
    cycle = chain.transition._replace(plan=np.full(25, move, dtype=np.int64))
    cycle = cycle._replace(
        trajectories=cycle.trajectories._replace(refits=np.array([move in REFITS]))
    )
    chain = Chain(cycle, chain.target, chain.rng)
    before = np.column_stack(evaluated(target_of(model), starts)[:2])
    ends, acceptance = [], []
    for start, terms in zip(starts, before, strict=True):
        cycle.walker.position[:], cycle.walker.terms[:] = start, terms
        chain.advance(Stretch(0, 1, 1, False), draw, keep_going)
        ends.append(draw[0, : model.blocks.size].copy())
        acceptance.append(draw[0, ACCEPTANCE])
    ends = np.array(ends)
    after = np.column_stack(evaluated(target_of(model), ends)[:2])
    assert np.isfinite(after).all()
    assert np.mean(acceptance) > 0.02
    changes = np.column_stack([ends - starts, abs(ends) - abs(starts), after - before])
    changes = changes[:, changes.std(axis=0) > 1e-9]
    return changes.mean(axis=0) / changes.std(axis=0) * np.sqrt(len(changes))


@pytest.mark.parametrize("prior", ["flat", "jeffreys", "deep flat"])
@pytest.mark.parametrize("move", list(Move)[: Move.STRETCH_AND_REFIT], ids=lambda move: move.name)
def test_each_move_preserves_the_posterior(move, prior):
    assert (
        abs(shifts_in_standard_errors(small_model(prior), exact_draws(prior), move)).max() < LIMIT
    )


@pytest.mark.parametrize("move", [Move.HMC, Move.SHARPEN, Move.SLIDE_AND_REFIT])
def test_the_check_notices_a_move_that_ignores_the_prior(move):
    without_prior = model_of(X, LABELS, prior="flat", hidden=1, bound=BOUND)
    shifts = shifts_in_standard_errors(without_prior, exact_draws("jeffreys"), move)
    assert abs(shifts).max() > LIMIT


@pytest.mark.parametrize("is_planted", [False, True])
def test_a_tempered_chain_samples_the_posterior(is_planted):
    """The planted error accepts every swap. Tuned moves would repair a bad swap at once."""
    model, exact = small_model("flat"), exact_draws("flat")
    sluggish = SamplerSettings(method="metropolis", step_size=0.6)
    chain = tempered(new_chain(model, sluggish, np.random.default_rng(0)), model, sluggish)
    if is_planted:
        chain._accepts = lambda first, second: True
    draws = np.zeros((3000, model.blocks.width))
    chain.advance(Stretch(0, 60_000, 20, False), draws, np.zeros(1, dtype=bool))
    found, expected = (
        np.column_stack([evaluated(target_of(model), each)[0], abs(each)])
        for each in (draws[200:, : model.blocks.size], exact)
    )
    batches = found.reshape(70, 40, -1).mean(axis=1)
    errors = np.sqrt(batches.var(axis=0, ddof=1) / 70 + expected.var(axis=0) / STARTS)
    assert (abs((found.mean(axis=0) - expected.mean(axis=0)) / errors).max() > LIMIT) == is_planted
