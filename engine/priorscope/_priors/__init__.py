"""Priors: one file each, with its card, settings, refusals and kernel."""

from priorscope._priors.base import PRIORS, Gauged, WeightPrior
from priorscope._priors.gaussian import Gaussian
from priorscope._priors.gp import periods_in
from priorscope._priors.interface import (
    BARE,
    EXACT,
    ROUGH,
    coordinates_backward,
    draw_weights,
    place_weights,
    prior_backward,
    set_accuracy,
    stretch_widths,
    update_widths,
    weights_log_prior,
)
from priorscope._priors.own import WEIGHT_SLOTS, OwnPrior
from priorscope._priors.own_distributions import OwnDistributions, tabulated
from priorscope._priors.own_function import OwnFunction, compiled
