"""A function, a prior and a likelihood, composed into a density, named draws and predictions."""

from priorscope._posterior.base import Model
from priorscope._posterior.believing import TIGHTENING, loosen
from priorscope._posterior.blocks import ACCEPTANCE, DIVERGING, LOG_LIKELIHOOD
from priorscope._posterior.building import (
    bias_refusal,
    exact_model,
    linearised_model,
    model_refusal,
)
from priorscope._posterior.density import Density
from priorscope._posterior.gathered_beliefs import distinct_points
from priorscope._posterior.gaussian_kernel import gaussian_target
from priorscope._posterior.infinite import InfiniteNetwork
from priorscope._posterior.linearised import LinearisedNetwork
from priorscope._posterior.network import NetworkModel
from priorscope._posterior.network_beliefs import (
    add_interval_gradient,
    add_wall_gradient,
    fill_interval_rows,
    interval_rows_backward,
    learn_interval_rows,
    log_belief,
)
from priorscope._posterior.network_kernel import NetworkTarget, exact_parameters, hold
from priorscope._posterior.plane import Plane
from priorscope._posterior.predictor import Forecast, Predictor
from priorscope._posterior.process import (
    GaussianProcess,
    covariance_function,
    covariance_tree,
    exact_hyperparameters,
)
from priorscope._posterior.process_kernel import (
    GpTarget,
    draw_process_latent,
    process_density,
    process_gradient,
    record_process,
)
from priorscope._posterior.sampled_process import SampledProcess
from priorscope._posterior.sampled_process_kernel import prepare
from priorscope._posterior.target import (
    draw_from_prior,
    drift,
    evaluate,
    heuristic_scales,
    keep_covariance,
    learn_sites,
    log_likelihood,
    log_prior,
    note_visit,
    posterior_gradient,
    record,
    tighten,
    try_covariance,
    update_hyperparameters,
    wall_depth,
    wall_gradient,
)
from priorscope._posterior.trail import Trail, Visit, new_trail
from priorscope._posterior.varying_noise import VaryingNoiseModel
from priorscope._posterior.wide import WideNetwork
