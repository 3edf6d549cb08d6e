"""A function, a prior and a likelihood, composed into a density, named draws and predictions."""

from priorscope._posterior.base import Model
from priorscope._posterior.blocks import ACCEPTANCE, DIVERGING, LOG_LIKELIHOOD
from priorscope._posterior.building import exact_model, model_refusal
from priorscope._posterior.class_process import ClassProcess
from priorscope._posterior.class_process_kernel import prepare
from priorscope._posterior.density import Density
from priorscope._posterior.infinite import InfiniteNetwork
from priorscope._posterior.linearised import LinearisedNetwork
from priorscope._posterior.network import NetworkModel
from priorscope._posterior.network_kernel import NetworkTarget
from priorscope._posterior.predictor import Forecast, Predictor
from priorscope._posterior.process import GaussianProcess
from priorscope._posterior.process_kernel import GpTarget
from priorscope._posterior.target import (
    draw_from_prior,
    drift,
    evaluate,
    heuristic_scales,
    keep_covariance,
    learn_sites,
    log_likelihood,
    log_prior,
    posterior_gradient,
    record,
    try_covariance,
    update_hyperparameters,
)
from priorscope._posterior.varying_noise import VaryingNoiseModel
from priorscope._posterior.wide import WideNetwork
