"""Settings, as fields that check, parse and describe themselves. Quick to import."""

from priorscope._settings.cards import (
    METHOD_CARDS,
    PRIOR_CARDS,
    SAMPLER_CARDS,
    MethodCard,
    PriorCard,
)
from priorscope._settings.data import CLASSIFICATION, COUNTS, NO_WEIGHTS, REGRESSION, DataSettings
from priorscope._settings.fields import (
    LONGEST_TEXT,
    Choice,
    Columns,
    Field,
    Listed,
    Number,
    Numbers,
    Settings,
    Statements,
    Switch,
    Text,
    Texts,
    comma_separated,
    from_json,
    setting,
)
from priorscope._settings.file import DECIMALS, SEPARATORS, FileSettings
from priorscope._settings.memory import (
    SERVER_VARIABLE,
    USUAL_VISITOR_MEGABYTES,
    VISITOR_VARIABLE,
    server_limit,
    visitor_limit,
)
from priorscope._settings.model import (
    MAXIMUM_LIKELIHOOD,
    MCMC,
    MOST_BELIEFS,
    MOST_LAYERS,
    ModelSettings,
    implied_prior,
    maximum_likelihood_of,
    require_covariance_used,
)
from priorscope._settings.options import (
    COMPARE_OPTIONS,
    FIT_OPTIONS,
    PLOT_OPTIONS,
    REPRODUCE_OPTIONS,
    Options,
    by_field_name,
    documenting,
)
from priorscope._settings.plots import (
    BEFORE_AND_AFTER,
    EDITS,
    FIGURE_FORMAT,
    LAYOUTS,
    LEVEL,
    PlotSettings,
)
from priorscope._settings.presets import (
    NO_PRESET,
    PREDICTION,
    PRESETS,
    Preset,
    preset_in,
    with_preset,
)
from priorscope._settings.prior_registry import OWN_KEY, OWN_NAME, PriorRegistry
from priorscope._settings.residuals import RESIDUALS, TRANSFORMS
from priorscope._settings.sampler import (
    FEW_CHAINS,
    GLIMPSE,
    MANY_CHAINS,
    NO_TIME_LIMIT,
    SamplerSettings,
)
from priorscope._settings.studies import (
    AVERAGE,
    CV_METHODS,
    LOG_DENSITY,
    MOST_MODELS,
    ComparisonSettings,
    EvidenceSettings,
    GridSettings,
    ReproductionSettings,
    model_grid,
)
from priorscope._settings.sweeps import SWEPT, Swept
from priorscope._settings.widths import SLOTS, WIDTH_RANGE, Gains, Width, resized
