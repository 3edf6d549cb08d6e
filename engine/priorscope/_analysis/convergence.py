"""Judge convergence on predictions and the log-likelihood, since weights switch labels."""

import math
from dataclasses import dataclass

import numpy as np

from priorscope._analysis.arviz import array_stats
from priorscope._analysis.chains import LogLikelihood, Parameter, Prediction, Quantity
from priorscope._arrays import Floats
from priorscope._data import Dataset
from priorscope._models import Model
from priorscope._samplers import LOG_LIKELIHOOD

RHAT_LIMIT = 1.01
FEWEST_DRAWS = 8  # for each chain, to compute anything
FEWEST_TRUSTED_DRAWS = 128  # for each chain, to believe it
_SUSPECTS, _BATCHES = 2, 4
# In chains that mix, R-hat − 1 falls to about a quarter as the run grows fourfold.
_STALLED_RHAT, _STALLED_FALL = 1.1, 0.5
FAR_APART_RHAT = 1.3  # even at that rate, the run would have to grow thirtyfold


@dataclass(frozen=True)
class Check:
    """The worst rank-normalised R-hat and bulk ESS, and what the R-hat belongs to."""

    draws: int
    rhat: float
    ess: float
    worst: str
    suspects: tuple[int, ...]  # the quantities with that R-hat and that ESS
    is_stalled: bool = False  # R-hat is very high, or high and hardly falling
    has_missed_mode: bool = False  # the chains agree, but a further start settled elsewhere

    def passes(self, ess_target: int) -> bool:
        enough = self.draws >= FEWEST_TRUSTED_DRAWS and self.ess >= ess_target
        return enough and self.rhat <= RHAT_LIMIT and not self.has_missed_mode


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
        rhat, ess = array_stats().rhat(values), array_stats().ess(values)
    # A probability that is exactly 1 in every draw has nothing left to converge.
    settled = np.ptp(values, axis=(1, 2)) == 0
    broken = ~settled & ~(np.isfinite(rhat) & np.isfinite(ess))
    return np.select([settled, broken], [1.0, math.inf], rhat), np.where(broken, 0.0, ess)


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

    def check(chosen: list[int]) -> Check:
        rhat, ess = rhat_and_ess(values[chosen])
        suspects = chosen[rhat.argmax()], chosen[ess.argmin()]
        figures = (math.inf, 0.0) if is_stuck else (float(rhat.max()), float(ess.min()))
        is_stalled = not is_stuck and _has_stalled(values[[suspects[0]]], figures[0])
        return Check(draws.shape[1], *figures, names[suspects[0]], suspects, is_stalled)

    if last is not None:
        quick = check(sorted({*last.suspects, *_slowest(values)}))
        if not quick.passes(ess_target):
            return quick
    return check(list(range(len(values))))


NOT_YET_CHECKED = Check(0, math.inf, 0.0, "", ())
