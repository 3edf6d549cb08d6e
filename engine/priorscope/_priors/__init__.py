"""Priors: one file each, with its card, settings, refusals and kernel."""

from priorscope._priors.base import WeightPrior
from priorscope._priors.interface import (
    BARE,
    EXACT,
    ROUGH,
    draw_weights,
    prior_backward,
    set_accuracy,
    stretch_widths,
    update_widths,
    weights_log_prior,
)
