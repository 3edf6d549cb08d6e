"""The ways in which a prior can fail to expect the data."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from priorscope._analysis.check_figures import Statistic, first_missed
from priorscope._analysis.traits import NEAR_CERTAIN
from priorscope._analysis.wording import figure
from priorscope._arrays import Floats
from priorscope._data import Rows
from priorscope._posterior import Predictor

_WIDEST_PRIOR = 10  # times the data's range


class Flag(NamedTuple):
    """One way in which a model misses its data."""

    name: str
    sentence: str
    remedy: str = ""


def near_certain_prior(model: Predictor, draws: Floats, rows: Rows) -> Iterator[Flag]:
    """A prior on classes is too wide if it is mostly sure of them before it sees any data."""
    if rows.outputs.mean(axis=0).max() > NEAR_CERTAIN:
        return
    probabilities = model.separately(draws, rows.inputs)
    share = np.mean(probabilities.max(axis=1) > NEAR_CERTAIN)
    if share > 0.5:
        yield Flag(
            "wide-prior",
            f"The prior is all but certain before it sees the data: {share:.0%} of its predictions "
            f"give one class a probability over {NEAR_CERTAIN}.",
            "A narrower prior may suit.",
        )


def prior_flags(
    model: Predictor, output: int, observed: Floats, replicates: Floats, figures: list[Statistic]
) -> Iterator[Flag]:
    """For one output, whose real and replicated values are (rows,) and (rows, draws)."""
    label = model.data.outcome_label(output)
    if model.likelihood.is_categorical:
        yield from _lopsided_classes(model, output, figures[0])
    else:
        yield from _wide_range(model, label, observed, replicates)
    if missed := first_missed(figures):
        yield Flag(
            "prior-excludes-data",
            f"The prior hardly allows the {missed.name} of {label}, {figure(missed.observed)}.",
        )


def _lopsided_classes(model: Predictor, output: int, share: Statistic) -> Iterator[Flag]:
    limit = NEAR_CERTAIN - 0.5
    lopsided = np.mean(np.abs(share.replicated - 0.5) > limit)
    if lopsided > 0.5 and abs(share.observed - 0.5) <= limit:
        yield Flag(
            "wide-prior",
            f"In {lopsided:.0%} of the prior's data sets, the class "
            f"{model.data.output_names[output]} is all but absent or all but alone.",
        )


def _wide_range(
    model: Predictor, label: str, observed: Floats, replicates: Floats
) -> Iterator[Flag]:
    is_log = model.settings.transform == "log"
    ends = np.quantile(replicates, [0.025, 0.975])
    expected = np.ptp(np.log(ends) if is_log else ends)
    seen = np.ptp(np.log(observed) if is_log else observed)
    if expected > _WIDEST_PRIOR * seen > 0:
        yield Flag(
            "wide-prior",
            f"The prior expects {label} from {figure(ends[0])} to {figure(ends[1])}, which is "
            f"{figure(expected / seen)} times the data's range{' in logs' if is_log else ''}.",
            "A narrower prior may suit.",
        )
