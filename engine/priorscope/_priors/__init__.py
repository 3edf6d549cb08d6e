"""The registry of priors. The page and the command line list whatever is here."""

from priorscope._priors.base import Prior
from priorscope._priors.flat import FLAT
from priorscope._priors.independence_jeffreys import INDEPENDENCE_JEFFREYS
from priorscope._priors.jeffreys import JEFFREYS

PRIORS: dict[str, Prior] = {prior.name: prior for prior in (FLAT, JEFFREYS, INDEPENDENCE_JEFFREYS)}
