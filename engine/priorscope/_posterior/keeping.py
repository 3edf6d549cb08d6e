"""Whether a network has any weights at all that keep its beliefs."""

import itertools
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from priorscope._arrays import Floats
from priorscope._beliefs import BeliefError, Term, as_walls
from priorscope._blas import single_threaded_blas
from priorscope._cancelling import stop_if_cancelled
from priorscope._compiled import Indirect, entry_point, indirect
from priorscope._errors import named
from priorscope._posterior.network_beliefs import add_wall_gradient, log_belief, network_beliefs

if TYPE_CHECKING:
    from priorscope._posterior.network import NetworkModel

_STARTS = 32
_MOST_STEPS = 500
_MOST_WORK = 4e9  # points × weights × steps, over all the starts: a few seconds
_FEWEST_STARTS = 4
_TOLERATED_COST = 0.5
_AS_NEAR = 1.0  # in the logarithm of the cost
_BLAMED_SHARE = 0.001  # of that cost


@entry_point
def _cost(beliefs: Indirect, theta: Floats, gradient: Floats) -> float:
    cost = -log_belief(beliefs, theta)
    add_wall_gradient(beliefs, gradient)
    return cost


def _broken_beliefs(model: "NetworkModel", walls: list[Term], is_bounded: bool) -> set[str]:
    """Those that the searches which came nearest still broke. None, once any search keeps all."""
    from scipy.optimize import Bounds, minimize  # slow to import

    beliefs = indirect(network_beliefs(walls, model.network_at, len(model.data.output_names)))

    def loss(theta: Floats) -> tuple[float, Floats]:
        gradient = np.zeros_like(theta)
        cost = _cost(beliefs, theta, gradient)
        return np.log1p(cost), -gradient / (1 + cost)

    def stop_once_kept(intermediate_result: Any) -> None:
        if intermediate_result.fun < np.log1p(_TOLERATED_COST):
            raise StopIteration

    rng = np.random.default_rng(0)
    box = Bounds(*model.prior.limits) if is_bounded else None
    work = _MOST_STEPS * model.layout.size * sum(len(wall.points) for wall in walls)
    searches = []
    for start in range(int(np.clip(_MOST_WORK / work, _FEWEST_STARTS, _STARTS))):
        stop_if_cancelled()
        theta = model.scattered_weights(rng, steepness=2.0 ** (start % 4 - 1))
        options: Any = {"maxiter": _MOST_STEPS, "maxcor": 20, "ftol": 1e-7}
        search = minimize(
            loss,
            theta,
            method="L-BFGS-B",
            jac=True,
            bounds=box,
            callback=stop_once_kept,
            options=options,
        )
        if search.fun < np.log1p(_TOLERATED_COST):
            return set()
        searches.append(search)
    least = np.nanmin([search.fun for search in searches])
    nearest = np.array([search.x for search in searches if not search.fun > least + _AS_NEAR])
    costs = np.array([wall.costs(model.predict(nearest, wall.points)) for wall in walls])
    are_broken = (~(costs <= _BLAMED_SHARE * costs.sum(axis=0))).any(axis=1)
    return {wall.belief.text for wall in itertools.compress(walls, are_broken)}


def require_keepable(model: "NetworkModel") -> None:
    """Raises BeliefError, which names beliefs that no search could keep together."""
    data = model.data
    is_bounded = data.settings.standardize
    if not data.settings.standardize:  # in raw units a search could fail where a curve exists
        standardised = replace(data, settings=replace(data.settings, standardize=True))
        model = type(model)(standardised, model.settings)
    walls = as_walls(model.terms)
    with single_threaded_blas():
        broken = _broken_beliefs(model, walls, is_bounded)
        if not broken:
            return
        suspects = [wall for wall in walls if wall.belief.text in broken]
        if len(suspects) < len(walls) and not _broken_beliefs(model, suspects, is_bounded):
            suspects = walls
    texts = tuple(dict.fromkeys(wall.belief.text for wall in suspects))
    network = f"A network of {model.settings.size_in_words}"
    remedy = "Use more units"
    if model.settings.uses("bound"):
        network += f", within a bound of {model.prior.bound:.3g},"
        remedy += " or a higher bound"
    elif np.isfinite(model.prior.limits).any():
        network += ", with the weights that this prior allows,"
    which = f"beliefs {named(texts)} together" if len(texts) > 1 else f"belief {named(texts)}"
    raise BeliefError.about(texts, f"{network} cannot keep the {which}. {remedy}, or ask for less.")
