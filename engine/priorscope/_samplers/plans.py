"""The samplers on offer. Each is a plan: the moves that make one iteration."""

from dataclasses import dataclass

from priorscope._samplers.moves import Move


@dataclass(frozen=True)
class Sampler:
    title: str
    description: str
    plan: tuple[Move, ...]
    learns_shape: bool = False
    settings_used: tuple[str, ...] = ()  # of those that are specific to some samplers


_ALONG_RIDGES = (
    Move.SHARPEN,
    Move.SLIDE,
    Move.TILT,
    Move.FLIP,
    Move.FOLLOW_TAIL,
    Move.STRAIGHTEN,
    Move.SHIFT_OUTPUT,
    Move.SHIFT_OUTPUT,
    Move.RESCALE_OUTPUTS,
)
_BETWEEN_MODES = (
    Move.SHARPEN_AND_REFIT,
    Move.RECALL_AND_REFIT,
    Move.SLIDE_AND_REFIT,
    Move.RECALL_AND_REFIT,
    Move.TILT_AND_REFIT,
    Move.RECALL_AND_REFIT,
    Move.REFRESH_OUTPUTS,
    Move.REDRAW_AND_REFIT,
)

TUNED = Sampler(
    "Tuned",
    "HMC, with moves that reshape one hidden unit and refit the output weights to match.",
    (Move.HMC, *_ALONG_RIDGES, *_BETWEEN_MODES * 3),
    learns_shape=True,
)
HMC = Sampler(
    "Plain HMC",
    "One Hamiltonian trajectory an iteration, with unit masses, reflecting at the walls.",
    (Move.HMC,),
)
METROPOLIS = Sampler(
    "Random-walk Metropolis",
    "One Gaussian step in all the weights an iteration.",
    (Move.RANDOM_WALK,),
)
APPENDIX = Sampler(
    "The appendix's",
    "Vehtari and Lampinen's: HMC with persistent momentum, windows and Neal's step sizes.",
    (),  # it has a kernel of its own
    settings_used=("persistence", "window"),
)
