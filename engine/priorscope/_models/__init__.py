"""Models: a prior and a likelihood, composed into a target density, chains and predictions."""

from priorscope._models.base import Advancing, Chain, Forecast, Model
from priorscope._models.building import build_model, new_model, refusal
from priorscope._models.first_layer import FirstLayer
from priorscope._models.maximum_likelihood import STARTS, MaximumLikelihood, improving_fits
from priorscope._models.network import NetworkModel
