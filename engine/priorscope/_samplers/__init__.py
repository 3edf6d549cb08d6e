"""The moves that advance a chain, whatever its prior and likelihood."""

from priorscope._samplers.alternation import Alternation
from priorscope._samplers.assembly import latent_transition, network_transition, process_transition
from priorscope._samplers.chain import ACCEPTANCE, LOG_LIKELIHOOD, STATISTICS, Stretch, advance
from priorscope._samplers.latent import keep_covariance, learn_sites, try_covariance
from priorscope._samplers.target import (
    draw_exactly,
    draw_from_prior,
    drift,
    drift_freely,
    evaluate,
    heuristic_scales,
    log_likelihood,
    log_prior,
    posterior_gradient,
    record,
    update_hyperparameters,
)
from priorscope._samplers.walker import LIKELIHOOD, Walker, new_walker
