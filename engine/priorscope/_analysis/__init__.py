"""What is asked of draws: bands, diagnostics, scores, effects, checks and evidence."""

from priorscope._analysis.approximation_gap import Gap, profile_of
from priorscope._analysis.arviz import array_stats
from priorscope._analysis.averaging import Member, averaged_band, stacking_weights
from priorscope._analysis.bands import Band, band, observation_band, scores, summarise
from priorscope._analysis.belief_account import Account, Witnesses, accounts
from priorscope._analysis.belief_conflict import verdict_on
from priorscope._analysis.bootstrap import Units, beat_probabilities, density, expected_utilities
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
from priorscope._analysis.checks import replicated
from priorscope._analysis.coefficients import Coefficients, is_linear
from priorscope._analysis.convergence import (
    FAR_APART_RHAT,
    FEWEST_DRAWS,
    FEWEST_TRUSTED_DRAWS,
    NOT_YET_CHECKED,
    RHAT_LIMIT,
    Check,
    judge,
    monitored_values,
    worst_quantity,
)
from priorscope._analysis.curves import (
    Curve,
    Estimate,
    curve_of,
    difference,
    estimate_at,
    noise_multiple,
    without_rounding_noise,
)
from priorscope._analysis.disagreement import Disagreement, disagreement
from priorscope._analysis.drawn_curves import Curves, DrawnCurves
from priorscope._analysis.effects import Effect, effects_by_level, effects_in
from priorscope._analysis.folds import assign_folds, corrected_k_fold, held_out_cases
from priorscope._analysis.following import Answer, InScenarios, followed_in
from priorscope._analysis.hyperparameters import (
    doubt_about,
    hyperparameter_records,
    hyperparameter_row,
    hyperparameters_of,
)
from priorscope._analysis.importance import Importance
from priorscope._analysis.misfit import COVERAGE_LEVELS, Checks, coverage
from priorscope._analysis.pairs import GAUSSIAN_SHARE, Pair, correlations
from priorscope._analysis.scoring import Scores, pareto_limit, score_leaving_one_out, score_new_rows
from priorscope._analysis.sensitivity import (
    NOTABLE_SHIFT,
    POWERS,
    Response,
    Sensitivity,
    sensitivities,
)
from priorscope._analysis.sensitivity_words import most_moved, sensitivity_sentence
from priorscope._analysis.slices import Axis, anchor, grid, held_note, place_of, require_axis
from priorscope._analysis.traits import Traits
from priorscope._analysis.what_if import draws_for_effects
from priorscope._analysis.wording import chance, hedged, interval, with_interval
