"""The samplers on offer. Each is a plan: the moves that make one iteration."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from priorscope._inference.base import Inference
from priorscope._inference.mcmc.moves import Move
from priorscope._inference.mcmc.walker import Walker
from priorscope._registry import Registry
from priorscope._settings import SAMPLER_CARDS, SamplerSettings


@dataclass(frozen=True)
class Sampler:
    """It has either a plan of the usual moves, or a transition of its own."""

    title: str
    description: str
    plan: tuple[Move, ...] = ()
    # Makes a NamedTuple that has the field `walker`, and implements `chain.iterate`.
    new_transition: Callable[[SamplerSettings, Walker], Any] | None = None
    usual_leaps: int | None = None  # gradients in an iteration, unless the model decides
    learns_shape: bool = False
    settings_used: tuple[str, ...] = ()  # of those that are specific to some samplers
    method: type[Inference] | None = None  # that runs it, if its chains are not the usual ones


_RESHAPE = (Move.SHARPEN, Move.SLIDE, Move.TILT, Move.PICK_UNIT)
_ALONG_RIDGES = (
    Move.FLIP,
    Move.STRAIGHTEN,
    Move.FOLLOW_TAIL,
    Move.SHIFT_OUTPUT,
    Move.SHIFT_OUTPUT,
    Move.RESCALE_OUTPUTS,
    Move.PICK_UNIT,
)
_BETWEEN_MODES = (
    Move.SHARPEN_AND_REFIT,
    Move.RECALL_AND_REFIT,
    Move.SLIDE_AND_REFIT,
    Move.RECALL_AND_REFIT,
    Move.PICK_UNIT,
    Move.TILT_AND_REFIT,
    Move.RECALL_AND_REFIT,
    Move.REFRESH_OUTPUTS,
    Move.REDRAW_AND_REFIT,
    Move.PICK_UNIT,
)


def _renewals(*moves: Move) -> tuple[Move, ...]:
    """For each move, a unit is renewed from its prior and then given that move."""
    return tuple(step for move in moves for step in (Move.RENEW_AND_REFIT, move, Move.PICK_UNIT))


def _each_on_its_own_unit(*moves: Move) -> tuple[Move, ...]:
    chosen = (move for move in moves if move is not Move.PICK_UNIT)
    return tuple(step for move in chosen for step in (move, Move.PICK_UNIT))


_RENEWALS = (
    *_renewals(Move.SHARPEN_AND_REFIT, Move.SLIDE_AND_REFIT, Move.TILT_AND_REFIT),
    Move.RECALL_AND_REFIT,
    Move.REDRAW_AND_REFIT,
    Move.REFRESH_OUTPUTS,
)

# The tuned sampler's plans. `assembly` chooses by the kind of model, and never by the data.
TRUNCATED_PLAN = (Move.HMC, *_each_on_its_own_unit(*_RESHAPE, *_ALONG_RIDGES, *_BETWEEN_MODES) * 2)
# A trajectory would pay for a costly prior at every step.
COSTLY_PLAN = (*_RESHAPE, *_ALONG_RIDGES, *_BETWEEN_MODES * 3)
COLLAPSED_PLAN = (
    Move.HMC_AND_REFIT,
    Move.REFRESH_OUTPUTS,
    Move.STRETCH_AND_REFIT,
    Move.GIBBS,
    *_RENEWALS * 2,
    Move.STRETCH_AND_REFIT,
    Move.GIBBS,
    Move.STRETCH_AND_REFIT,
)
UNCOLLAPSED_PLAN = (Move.HMC, *(Move.STRETCH, Move.GIBBS, *_ALONG_RIDGES * 2) * 2, *_RENEWALS)
# With no hidden units the refit's Gaussian is near the posterior, and each refresh draws from it.
LINEAR_PLAN = (
    Move.HMC,
    *(Move.REFRESH_OUTPUTS, Move.REFRESH_OUTPUTS, Move.STRETCH_AND_REFIT, Move.GIBBS),
    *(Move.STRETCH, Move.REFRESH_OUTPUTS, Move.REFRESH_OUTPUTS),
)

TUNED = Sampler(
    "Tuned",
    "Hamiltonian Monte Carlo (HMC), with extra moves that reshape one hidden unit. The best "
    "choice.",
    (Move.HMC,),
    learns_shape=True,
)
HMC = Sampler(
    "Plain HMC",
    "Textbook Hamiltonian Monte Carlo: the weights glide along the density's slope.",
    (Move.HMC,),
)
METROPOLIS = Sampler(
    "Random-walk Metropolis",
    "Proposes a small random change to every weight, and accepts or rejects it.",
    (Move.RANDOM_WALK,),
    usual_leaps=1,
)

SAMPLERS: Registry[Sampler] = SAMPLER_CARDS
