"""Judge convergence on predictions and the log-likelihood, since weights switch labels."""

import math
from dataclasses import dataclass

import numpy as np

from priorscope._analysis.arviz import array_stats
from priorscope._analysis.chains import LogLikelihood, Parameter, Prediction, Quantity
from priorscope._arrays import Floats
from priorscope._data import Dataset
from priorscope._posterior import LOG_LIKELIHOOD, Model

RHAT_LIMIT = 1.01
FEWEST_DRAWS = 8  # for each chain, to compute anything
FEWEST_TRUSTED_DRAWS = 128  # for each chain, to believe it
_SUSPECTS = 2
_BATCHES = 4
_TAILS = (0.05, 0.95)
# In chains that mix, R-hat − 1 falls to about a quarter as the run grows fourfold.
_STALLED_RHAT = 1.1
_STALLED_FALL = 0.5
FAR_APART_RHAT = 1.3  # even at that rate, the run would have to grow thirtyfold


@dataclass(frozen=True)
class Check:
    """The worst rank-normalised R-hat, bulk ESS and tail ESS, and what the R-hat belongs to."""

    draws: int
    rhat: float
    ess: float
    worst: str
    suspects: tuple[int, ...]  # the quantities with that R-hat and those ESS
    is_stalled: bool = False  # R-hat is very high, or high and hardly falling
    has_missed_mode: bool = False  # the chains agree, but a further start settled elsewhere
    tail_ess: float | None = None  # of the predictions, unless they have no tails to judge

    @property
    def worth(self) -> float:
        """The lower of the two effective sample sizes."""
        return self.ess if self.tail_ess is None else min(self.ess, self.tail_ess)

    @property
    def chains_agree(self) -> bool:
        is_trusted = self.draws >= FEWEST_TRUSTED_DRAWS
        return is_trusted and self.rhat <= RHAT_LIMIT and not self.has_missed_mode

    def passes(self, ess_target: int) -> bool:
        return self.chains_agree and self.worth >= ess_target


def _predictions(data: Dataset) -> list[tuple[str, Prediction]]:
    return [
        (f"{data.output_label(output)} at {data.place_label(point)}", Prediction(output, (*point,)))
        for point in data.probes
        for output in data.distinct_outputs
    ]


def monitored_values(model: Model, draws: Floats) -> Floats:
    """All that convergence is judged on, as (quantities, chains, draws)."""
    chains, count, width = draws.shape
    predictions = model.at_probes(draws.reshape(-1, width))[:, model.data.distinct_outputs]
    values = [draws[None, :, :, LOG_LIKELIHOOD], predictions.reshape(-1, chains, count)]
    values += [variable.traced(draws)[None] for variable in model.identified_variables()]
    return np.concatenate(values)


def monitored(model: Model, draws: Floats) -> tuple[list[str], Floats]:
    """The names of those quantities, and their values."""
    names = ["the log-likelihood"]
    names += [name for name, _ in _predictions(model.data)]
    names += [variable.name for variable in model.identified_variables()]
    return names, monitored_values(model, draws)


def worst_quantity(model: Model, check: Check) -> Quantity:
    """A saved run knows it only by its name, which several probes may share."""
    predictions = _predictions(model.data)
    suspected = [predictions[at - 1] for at in check.suspects[:1] if 0 < at <= len(predictions)]
    if prediction := dict([*predictions, *suspected]).get(check.worst):
        return prediction
    return Parameter(check.worst) if check.worst in model.variables else LogLikelihood()


def rhat_and_ess(values: Floats) -> tuple[Floats, Floats]:
    with np.errstate(divide="ignore", invalid="ignore"):
        rhat = array_stats().rhat(values)
        ess = array_stats().ess(values)
    # A probability that is exactly 1 in every draw has nothing left to converge.
    settled = np.ptp(values, axis=(1, 2)) == 0
    broken = ~settled & ~(np.isfinite(rhat) & np.isfinite(ess))
    return np.select([settled, broken], [1.0, math.inf], rhat), np.where(broken, 0.0, ess)


def _tail_ess(values: Floats) -> Floats:
    """Each quantity's lower ESS of its 5% and 95% quantiles. Infinite if ties leave it no tails."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ess = array_stats().ess(values, method="tail", prob=_TAILS)
    return np.where(np.isfinite(ess), ess, math.inf)


def _slowest(values: Floats) -> list[int]:
    """A cheap guess: the quantities that stay longest on one side of their median."""
    count = values.shape[2] // _BATCHES * _BATCHES
    above = values[..., :count] > np.median(values, axis=(1, 2), keepdims=True)
    shares = above.reshape(len(values), values.shape[1] * _BATCHES, -1).mean(axis=2)
    return list(np.argsort(-shares.var(axis=1))[:_SUSPECTS])


def _has_stalled(values: Floats, rhat: float) -> bool:
    if rhat < _STALLED_RHAT or values.shape[2] < FEWEST_TRUSTED_DRAWS:
        return False
    earlier = rhat_and_ess(values[..., : values.shape[2] // 4])[0].item()
    return bool(rhat > FAR_APART_RHAT or rhat - 1 > _STALLED_FALL * (earlier - 1))


def judge(model: Model, draws: Floats, ess_target: int, last: Check | None = None) -> Check:
    """Check the draws. Given the last check, try a few suspects first: one failure settles it."""
    names, values = monitored(model, draws)
    is_stuck = (np.ptp(draws[:, :, LOG_LIKELIHOOD], axis=1) == 0).any()
    predictions = list(range(1, len(values) - len(model.identified_variables())))

    def check(chosen: list[int], with_tails: list[int]) -> Check:
        rhat, ess = rhat_and_ess(values[chosen])
        tail_ess = _tail_ess(values[with_tails])
        suspects = chosen[rhat.argmax()], chosen[ess.argmin()], with_tails[tail_ess.argmin()]
        worst = names[suspects[0]]
        if is_stuck:
            return Check(draws.shape[1], math.inf, 0.0, worst, suspects)
        return Check(
            draws=draws.shape[1],
            rhat=float(rhat.max()),
            ess=float(ess.min()),
            worst=worst,
            suspects=suspects,
            is_stalled=_has_stalled(values[[suspects[0]]], float(rhat.max())),
            tail_ess=float(tail_ess.min()) if tail_ess.min() < math.inf else None,
        )

    if last is not None:
        chosen = sorted({*last.suspects[:2], *_slowest(values)})
        quick = check(chosen, list(last.suspects[2:]) or predictions[:1])
        if not quick.passes(ess_target):
            return quick
    return check(list(range(len(values))), predictions)


NOT_YET_CHECKED = Check(0, math.inf, 0.0, "", ())
