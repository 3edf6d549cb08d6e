"""The moves that advance a chain, whatever its prior and likelihood."""

from priorscope._samplers.alternation import Alternation
from priorscope._samplers.assembly import network_transition, process_transition
from priorscope._samplers.chain import ACCEPTANCE, LOG_LIKELIHOOD, STATISTICS, Stretch, advance
from priorscope._samplers.target import (
    draw_from_prior,
    drift,
    evaluate,
    heuristic_scales,
    log_likelihood,
    log_prior,
    posterior_gradient,
    record,
    update_hyperparameters,
)
from priorscope._samplers.walker import LIKELIHOOD, Walker, new_walker
