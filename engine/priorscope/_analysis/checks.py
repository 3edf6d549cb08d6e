"""Set a model's predictions against its data: replicated data sets, and held-out rows."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from priorscope._analysis.scoring import pareto_limit, smoothed_log_weights
from priorscope._arrays import Floats
from priorscope._cancelling import stop_if_cancelled
from priorscope._data import Rows
from priorscope._models import Model

BELOW_ZERO = "share below zero"
_MOST_CHECKED_ROWS = 2000
_OUTCOMES_FOR_PIT, _VALUES_AT_ONCE = 1000, 2_000_000


def checked_rows(model: Model) -> slice:
    return slice(None, None, -(-len(model.data.train) // _MOST_CHECKED_ROWS))


def replicated(model: Model, draws: Floats, chosen: slice, rng: Generator) -> Floats:
    """New outcomes for some training rows, as (rows, outputs, draws)."""
    rows = model.data.train[chosen]
    if model.holds_function:
        means = model.forecast_own_rows(draws, chosen).means
    else:
        is_affordable = len(rows) <= model.most_joint_rows and len(draws) <= model.most_draws
        means = (model.predict if is_affordable else model.separately)(draws, rows.inputs)
    return model.likelihood.replicate(model.likelihood_state(draws), rows, means, rng)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Each row, as predicted without its own outcome. Under the prior none needs leaving out."""

    rows: Rows
    means: Floats  # (rows, outputs)
    pit: Floats  # (rows, outputs): the chance of a lower outcome, with ties split at random
    unreliable: int  # rows that sway the fit too much to be left out by reweighting


def held_out(model: Model, draws: Floats) -> HeldOut:
    """`draws` is (chains, draws, width). For classes, every column of the PIT is the same."""
    flat, rng = draws.reshape(-1, draws.shape[-1]), np.random.default_rng(0)
    train, power = model.data.train, model.settings.data_weight
    places = range(len(train))[checked_rows(model)]
    step = max(1, _VALUES_AT_ONCE // (len(flat) * len(model.data.output_names)))
    means, pits, unreliable = [], [], 0
    for part in (places[start : start + step] for start in range(0, len(places), step)):
        stop_if_cancelled()
        rows = train[chosen := slice(part.start, part.stop, part.step)]
        forecast = model.forecast_own_rows(flat, chosen) if power else model.forecast(flat, rows)
        log_weights, pareto_k = smoothed_log_weights(forecast.log_densities, power, len(draws))
        weights = np.exp(log_weights)[:, None]
        weights /= weights.sum(axis=-1, keepdims=True)
        means.append((weights * forecast.means).sum(axis=-1))
        unreliable += int((pareto_k > pareto_limit(len(flat))).sum())
        if model.likelihood.is_categorical:
            up_to, own = (
                (each * rows.outputs).sum(axis=1) for each in (means[-1].cumsum(axis=1), means[-1])
            )
            pits.append(
                np.broadcast_to((up_to - rng.random(len(rows)) * own)[:, None], rows.outputs.shape)
            )
            continue
        ties, observed, shares = rng.random((*rows.outputs.shape, 1)), rows.outputs[..., None], []
        for _ in range(-(-_OUTCOMES_FOR_PIT // len(flat))):
            outcomes = model.replicate(flat, rows, forecast, rng)
            shares.append(
                (weights * ((outcomes < observed) + ties * (outcomes == observed))).sum(axis=-1)
            )
        pits.append(np.mean(shares, axis=0))
    pit = np.concatenate(pits).clip(0, 1)
    return HeldOut(train[checked_rows(model)], np.concatenate(means), pit, unreliable)


@dataclass(frozen=True, eq=False)
class Statistic:
    """A figure of the real data, and of each replicated data set."""

    name: str
    observed: float
    replicated: Floats

    @property
    def p_value(self) -> float:
        """The smaller tail."""
        below, above = (
            np.mean(self.replicated <= self.observed),
            np.mean(self.replicated >= self.observed),
        )
        return float(min(below, above))


def statistics(observed: Floats, replicates: Floats, is_categorical: bool) -> list[Statistic]:
    """Of one output, which is (rows,) and (rows, draws)."""
    both = np.column_stack([observed, replicates])
    figures = {"share of cases": both.mean(axis=0)}
    if not is_categorical:
        figures = {"mean": both.mean(axis=0), "standard deviation": both.std(axis=0)}
        figures |= {"lowest value": both.min(axis=0), "highest value": both.max(axis=0)}
        if (replicates % 1 == 0).all():
            figures["share of zeros"] = np.mean(both == 0, axis=0)
        elif observed.min() >= 0:
            figures[BELOW_ZERO] = np.mean(both < 0, axis=0)
    return [Statistic(name, float(each[0]), each[1:]) for name, each in figures.items()]
