"""Which priors, residual models and samplers go together, and why the others do not."""

from priorscope._data.dataset import Dataset
from priorscope._priors import PRIORS
from priorscope._priors.base import Family
from priorscope._settings.residuals import RESIDUALS

MOST_PROCESS_ROWS = 1200


def why_not_prior(name: str, data: Dataset) -> str | None:
    family = PRIORS[name].family
    if family is Family.PROCESS and not data.is_regression:
        return "The Gaussian process is for regression only. For classes, use ARD."
    if family is Family.PROCESS and len(data.train) > MOST_PROCESS_ROWS:
        return (
            f"The Gaussian process takes at most {MOST_PROCESS_ROWS:,} rows, and these data have "
            f"{len(data.train):,}. Use a sample of them, or ARD."
        )
    if family is Family.REFERENCE and data.is_regression:
        return (
            "Lee derives the reference prior for classes only. With a noise level it would depend "
            "on where σ is ranked among the parameters. Use a Jeffreys prior."
        )
    return None


def why_not_residual(name: str, data: Dataset, prior: str | None = None) -> str | None:
    if name == "normal":
        return None
    if not data.is_regression:
        return "Classes have no residuals. Leave the residual model at its default."
    if prior and PRIORS[prior].is_truncated:
        return (
            f"The {PRIORS[prior].title} prior is defined for normal noise with one σ. For other "
            "residuals, use the Gaussian, hierarchical or ARD prior, or the Gaussian process."
        )
    if RESIDUALS[name].grouped and len(data.group_names) < 2:
        return "Residuals by group need two or more groups. Choose the columns that define them."
    return None


def why_not_sampler(name: str, prior: str) -> str | None:
    if name == "appendix" and PRIORS[prior].is_truncated:
        return (
            f"The appendix's sampler takes its step sizes from the prior's widths, and the "
            f"{PRIORS[prior].title} prior has none. Use the tuned sampler."
        )
    return None
