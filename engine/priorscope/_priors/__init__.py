"""Priors: one file each, with its card, settings, refusals and kernel."""

from priorscope._priors.base import WeightPrior
from priorscope._priors.interface import (
    BARE,
    EXACT,
    ROUGH,
    accept_stretch,
    draw_weights,
    prior_backward,
    propose_stretch,
    set_accuracy,
    update_widths,
    weights_log_prior,
)
