"""What is asked of draws: bands, diagnostics, scores and cross-validation."""

from priorscope._analysis.arviz import array_stats
from priorscope._analysis.bands import band, mean_prediction, observation_band, scores, summarise
from priorscope._analysis.bootstrap import beat_probabilities, density, expected_utilities
from priorscope._analysis.calibration import calibration
from priorscope._analysis.chains import (
    LogLikelihood,
    Parameter,
    Prediction,
    Quantity,
    autocorrelations,
    chain_means,
    rank_histograms,
)
from priorscope._analysis.convergence import (
    FEWEST_DRAWS,
    FEWEST_TRUSTED_DRAWS,
    NOT_YET_CHECKED,
    RHAT_LIMIT,
    Check,
    judge,
    worst_quantity,
)
from priorscope._analysis.curves import (
    Curve,
    Estimate,
    curve_of,
    difference,
    estimate_at,
    noise_multiple,
)
from priorscope._analysis.disagreement import Disagreement, disagreement
from priorscope._analysis.folds import assign_folds, corrected_k_fold
from priorscope._analysis.hyperparameters import (
    hyperparameter_records,
    hyperparameter_row,
    hyperparameters_of,
)
from priorscope._analysis.scoring import Scores, pareto_limit, score_leaving_one_out, score_new_rows
from priorscope._analysis.slices import Axis, anchor, grid, held_note
