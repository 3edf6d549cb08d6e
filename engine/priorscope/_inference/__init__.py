"""Methods of inference. Each sees a posterior, and can start, advance and assess itself."""

from priorscope._inference.advice import (
    curve_meaning,
    describe,
    explain_error,
    model_notes,
    prediction_notes,
)
from priorscope._inference.base import METHODS, Confirmation, Figure, Stream, Stretch
from priorscope._inference.building import new_inference, new_model, refusal
from priorscope._inference.criteria import bic, nic
from priorscope._inference.draw_buffer import DrawBuffer
from priorscope._inference.evidence import Evidence, combined
from priorscope._inference.matching import matched_beliefs
from priorscope._inference.maximum_likelihood import (
    MOST_HIDDEN,
    highest_log_likelihood,
    is_diverging,
    largest_weight,
)
from priorscope._inference.mcmc.method import MarkovChains, standing_from
from priorscope._inference.mcmc.plans import SAMPLERS
from priorscope._inference.mcmc.remedies import Change, remedy
from priorscope._inference.mcmc.replay import Attempt, Iteration, replayed_iteration
from priorscope._inference.mcmc.scouts import (
    STARTS_IN_DOUBT,
    Scout,
    Territory,
    scout_numbers,
    with_missed_mode,
)
from priorscope._inference.mcmc.starting import new_chain
from priorscope._inference.prediction import prediction_preset
from priorscope._inference.prior_curves import NetworkCurves, PriorCurves, prior_curves
from priorscope._inference.snapshot import Phase, Snapshot, Standing, State
