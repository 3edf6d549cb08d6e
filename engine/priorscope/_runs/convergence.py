"""Judge convergence on predictions and the log-likelihood, since weights switch labels."""

import math
from dataclasses import dataclass

import numpy as np

from priorscope._arrays import Floats
from priorscope._kernels.chain import LOG_LIKELIHOOD
from priorscope._models.base import Model
from priorscope._summaries.arviz import array_stats

RHAT_LIMIT = 1.01
FEWEST_DRAWS = 8  # for each chain, to compute anything
FEWEST_TRUSTED_DRAWS = 128  # for each chain, to believe it


@dataclass(frozen=True)
class Check:
    """The worst rank-normalised R-hat and bulk ESS, and what the R-hat belongs to."""

    draws: int
    rhat: float
    ess: float
    worst: str
    suspects: tuple[int, ...]  # the worst few quantities at the last full check
    suspects_age: int  # checks since then

    def passes(self, ess_target: int) -> bool:
        enough = self.draws >= FEWEST_TRUSTED_DRAWS and self.ess >= ess_target
        return enough and self.rhat <= RHAT_LIMIT


def monitored(model: Model, draws: Floats) -> tuple[list[str], Floats]:
    """Names and values, as (quantities, chains, draws), of all that convergence is judged on."""
    data = model.data
    chains, count, width = draws.shape
    predictions = model.at_probes(draws.reshape(-1, width))[:, data.distinct_outputs]
    names = [
        f"{data.output_label(output)} at {data.place_label(point)}"
        for point in data.probes
        for output in data.distinct_outputs
    ]
    values = [draws[None, :, :, LOG_LIKELIHOOD], predictions.reshape(-1, chains, count)]
    for variable in model.identified_variables():
        names.append(variable.name)
        values.append(variable.traced(draws)[None])
    return ["the log-likelihood", *names], np.concatenate(values)


def rhat_and_ess(values: Floats) -> tuple[Floats, Floats]:
    with np.errstate(divide="ignore", invalid="ignore"):
        rhat, ess = array_stats().rhat(values), array_stats().ess(values)
    # A probability that is exactly 1 in every draw has nothing left to converge.
    settled = np.ptp(values, axis=(1, 2)) == 0
    broken = ~settled & ~(np.isfinite(rhat) & np.isfinite(ess))
    return np.select([settled, broken], [1.0, math.inf], rhat), np.where(broken, 0.0, ess)


def judge(model: Model, draws: Floats, ess_target: int, last: Check | None = None) -> Check:
    """Check the draws. Given the last check, try its suspects first: one failure settles it."""
    names, values = monitored(model, draws)
    count = draws.shape[1]
    if last is not None and last.suspects_age < 7:
        rhat, ess = rhat_and_ess(values[list(last.suspects)])
        worst = names[last.suspects[rhat.argmax()]]
        quick = Check(
            count, float(rhat.max()), float(ess.min()), worst, last.suspects, last.suspects_age + 1
        )
        if not quick.passes(ess_target):
            return quick
    rhat, ess = rhat_and_ess(values)
    if (np.ptp(draws[:, :, LOG_LIKELIHOOD], axis=1) == 0).any():  # a chain has never moved
        rhat[0], ess[0] = math.inf, 0.0
    suspects = tuple(sorted({*np.argsort(-rhat)[:2].tolist(), *np.argsort(ess)[:2].tolist()}))
    return Check(count, float(rhat.max()), float(ess.min()), names[rhat.argmax()], suspects, 0)
