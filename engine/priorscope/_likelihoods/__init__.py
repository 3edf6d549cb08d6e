"""How outcomes arise from a network's outputs. One file for each task."""

from priorscope._likelihoods.base import LIKELIHOODS, Likelihood
from priorscope._likelihoods.classification import Softmax, new_softmax
from priorscope._likelihoods.interface import (
    adjust_quadratic,
    draw_likelihood,
    information_root,
    learn_quadratic,
    output_log_likelihood,
    output_score,
    place_likelihood,
    root_backward,
    stiffness,
    typical_curvature,
    update_likelihood,
)
from priorscope._likelihoods.link import Link, LinkKind
from priorscope._likelihoods.negative_binomial import NegativeBinomial
from priorscope._likelihoods.noise import in_units_of, sigma_owners
from priorscope._likelihoods.noise_kernel import (
    Noise,
    cell_of,
    draw_noise,
    noise_log_likelihood,
    update_noise,
)
from priorscope._likelihoods.regression import Regression
from priorscope._likelihoods.residuals_kernel import Residuals
from priorscope._likelihoods.utilities import UTILITIES, require_utility
from priorscope._likelihoods.varying_kernel import (
    LARGEST_LOG_SIGMA,
    LogSigmas,
    residuals_without_noise,
)
