"""The registry of priors. The page and the command line list whatever is here."""

from priorscope._priors.ard import ARD
from priorscope._priors.base import Prior
from priorscope._priors.flat import FLAT
from priorscope._priors.gaussian import GAUSSIAN
from priorscope._priors.gp import GP
from priorscope._priors.hierarchical import HIERARCHICAL
from priorscope._priors.independence_jeffreys import INDEPENDENCE_JEFFREYS
from priorscope._priors.jeffreys import JEFFREYS
from priorscope._priors.reference import REFERENCE

PRIORS: dict[str, Prior] = {
    prior.name: prior
    for prior in (FLAT, JEFFREYS, INDEPENDENCE_JEFFREYS, REFERENCE, GAUSSIAN, HIERARCHICAL, ARD, GP)
}
