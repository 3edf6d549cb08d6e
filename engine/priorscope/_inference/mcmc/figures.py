"""The numbers by which people judge Markov chains."""

import math

from priorscope._analysis import RHAT_LIMIT
from priorscope._inference.base import Figure
from priorscope._inference.snapshot import Snapshot

_UNKNOWN = "–"


def agreement_figures(run: Snapshot) -> list[Figure]:
    rhat = ess = tail_ess = _UNKNOWN
    if check := run.check:
        rhat = f"{check.rhat:.3f}" if math.isfinite(check.rhat) else "∞"
        ess = f"{check.ess:,.0f}"
        tail_ess = _UNKNOWN if check.tail_ess is None else f"{check.tail_ess:,.0f}"
    return [
        Figure(
            "R-hat",
            rhat,
            "Compares the chains with each other. At most 1.01 counts as agreement.",
            is_alarming=check is not None and check.rhat > RHAT_LIMIT,
        ),
        Figure(
            "ESS", ess, "Effective sample size: how many independent draws the chains are worth."
        ),
        Figure("Tail ESS", tail_ess, "The effective sample size for the edges of the bands."),
    ]


def chain_figures(run: Snapshot) -> list[Figure]:
    accepted = _UNKNOWN if run.acceptance is None else f"{run.acceptance:.0%}"
    figures = [
        *agreement_figures(run),
        Figure("Accepted", accepted, "The share of proposed moves that were accepted.", "of moves"),
    ]
    if run.wall_share is not None:
        meaning = (
            "The share of draws with a weight within 10% of the bound, which holds those back."
        )
        unit = "of draws are within 10% of the bound"
        figures.append(Figure("Near the bound", f"{run.wall_share:.0%}", meaning, unit))
    if (error := run.standing.integration_error) is not None:
        meaning = "The standard error of the log prior density, from integrating numerically."
        figures.append(
            Figure("Integration error", f"±{error:.2f}", meaning, "in the log prior density")
        )
    return figures
