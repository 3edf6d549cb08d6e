"""Judge a model's checks, and name each way in which it fails them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, kolmogorov, ndtr

from priorscope._analysis.check_bins import Along, Kind, along_columns, along_prediction, least_even
from priorscope._analysis.check_figures import (
    BELOW_ZERO,
    EXTREMES,
    SIGNIFICANCE,
    Statistic,
    first_missed,
    statistics,
)
from priorscope._analysis.checks import HeldOut, checked_rows, held_out, replicated
from priorscope._analysis.prior_checks import Flag, near_certain_prior, prior_flags
from priorscope._analysis.wording import figure, hedged
from priorscope._arrays import Floats
from priorscope._data import Dataset
from priorscope._posterior import Predictor
from priorscope._settings import RESIDUALS

COVERAGE_LEVELS = (0.5, 0.8, 0.95)
_REPLICATES = 500
_SHOWN_REPLICATES = 20
_FEWEST_NEGATIVE = 3  # in a replicated data set
_LEAST_NEGATIVE_SHARE = 0.005
_RARELY_ALL_POSITIVE = 0.02  # of the replicated data sets
_LEAST_BRIER_EXCESS = 0.02
_MOST_ROUGH_SHARE = 0.1


class Coverage(NamedTuple):
    level: float
    share: float
    lower: float  # a 95% Jeffreys interval
    upper: float


def coverage(pit: Floats, level: float) -> Coverage:
    inside = int((np.abs(pit - 0.5) < level / 2).sum())
    lower, upper = betaincinv(inside + 0.5, len(pit) - inside + 0.5, [0.025, 0.975]).tolist()
    share = inside / len(pit)
    return Coverage(level, share, min(lower, share), max(upper, share))


@dataclass(frozen=True, eq=False)
class Checks:
    """A model's predictions set against its data, and each misfit that this shows."""

    is_prior: bool
    held_out: HeldOut
    replicates: Floats  # (rows, outputs, a few)
    statistics: list[list[Statistic]]  # for each output
    flags: list[Flag]

    @classmethod
    def of(cls, model: Predictor, draws: Floats) -> "Checks":
        """`draws` is (chains, draws, width)."""
        data = model.data
        places = checked_rows(data)
        held = held_out(model, draws, places)
        flat = draws.reshape(-1, draws.shape[-1])
        some = flat[:: -(-len(flat) // _REPLICATES)]
        replicates = replicated(model, some, places, np.random.default_rng(0))
        figures = [
            statistics(model, observed, replicates[:, output])
            for output, observed in enumerate(held.rows.outputs.T)
        ]
        is_prior = model.settings.data_weight == 0
        columns = [] if is_prior else along_columns(data, held)
        flags: list[Flag] = []
        if is_prior and model.likelihood.is_categorical:
            flags += near_certain_prior(model, some, held.rows)
        for output in data.distinct_outputs:
            own = figures[output]
            flags += _impossible_values(model, output, own, len(held.rows))
            if is_prior:
                observed = held.rows.outputs[:, output]
                flags += prior_flags(model, output, observed, replicates[:, output], own)
                continue
            candidates = columns + along_prediction(data, held, output)
            if model.likelihood.is_categorical:
                flags += _of_classes(model, output, held, candidates)
            else:
                flags += _of_numbers(model, output, held, candidates, own)
        shown = replicates[..., :: -(-len(some) // _SHOWN_REPLICATES)].copy()
        return cls(is_prior, held, shown, figures, flags)

    def sentence(self, data: Dataset, doubts: Sequence[str]) -> str:
        """The verdict. Any `doubts` about the run go in each finding."""
        sentences = []
        for flag in self.flags:
            sentences += [hedged(flag.sentence, doubts), flag.remedy]
        if not self.flags:
            sentences += [hedged(finding, doubts) for finding in self._all_is_well(data)]
        if unreliable := self.held_out.unreliable:
            rows = len(self.held_out.rows)
            is_weak = unreliable > _MOST_ROUGH_SHARE * rows
            sentences.append(
                f"Leave-one-out is rough for {unreliable} of {rows:,} rows"
                f"{', so these checks are weak: hold out test rows too' if is_weak else ''}."
            )
        return " ".join(dict.fromkeys(filter(None, sentences)))

    def _all_is_well(self, data: Dataset) -> Iterator[str]:
        if self.is_prior:
            yield "The prior expects data like these."
        elif data.likelihood.is_categorical:
            yield "No misfit was found: held-out rows occur about as often as predicted."
        else:
            covered = f"{coverage(self.held_out.pit.ravel(), 0.95).share:.0%}"
            yield f"No misfit was found, and the 95% intervals cover {covered} of held-out rows."
        for output, figures in enumerate(self.statistics):
            for extreme in figures:
                if extreme.name in EXTREMES and extreme.is_missed:
                    yield (
                        f"The {extreme.name} of {data.outcome_label(output)}, "
                        f"{figure(extreme.observed)}, lies far out, but Student-t residuals "
                        "absorb such values."
                    )


def _impossible_values(
    model: Predictor, output: int, figures: list[Statistic], rows: int
) -> Iterator[Flag]:
    lowest = model.data.train.outputs[:, output].min()
    negatives = next((figure for figure in figures if figure.name == BELOW_ZERO), None)
    if lowest < 0 or negatives is None:
        return
    share = negatives.replicated.mean()
    if share < max(_LEAST_NEGATIVE_SHARE, _FEWEST_NEGATIVE / rows):
        return
    sentence = (
        f"{model.data.outcome_label(output)} is never negative, but {100 * share:.2g}% of its "
        "simulated outcomes are below zero."
    )
    if model.settings.data_weight == 0:
        yield Flag("below-zero", sentence, "The data may well correct that.")
    elif negatives.p_value < _RARELY_ALL_POSITIVE:  # or the data could be positive by chance
        remedy = "Try its logarithm." if lowest > 0 else "If it holds counts, fit it as counts."
        yield Flag("below-zero", sentence, remedy)


def _significance(model: Predictor) -> float:
    return SIGNIFICANCE / len(model.data.distinct_outputs)


def _missed_pattern(model: Predictor, output: int, along: Along, errors: Floats) -> Flag:
    means = along.means(errors)
    worst = max(along.extremes(errors), key=lambda chosen: abs(means[chosen]))
    remedy = "Try more hidden units." if model.settings.uses("hidden") else "Try a wider prior."
    if along.kind is Kind.GROUPS and along.name not in model.data.coding.sources:
        remedy = f"Try {along.name} as an input."
    return Flag(
        "missed-pattern",
        f"The prediction of {model.data.outcome_label(output)} is too "
        f"{'low' if means[worst] > 0 else 'high'} where {along.place(worst)}.",
        remedy,
    )


def _uneven_noise(model: Predictor, output: int, along: Along, depths: Floats) -> Flag:
    residual = RESIDUALS[model.settings.residual]
    remedy = ""
    if model.likelihood.sigma_count and not residual.varies:
        by_group = along.kind is not Kind.NUMBER and not residual.grouped
        remedy = f"Try residuals by group, for {along.name}." if by_group else "Try varying noise."
    quietest, noisiest = along.extremes(depths)
    return Flag(
        "uneven-noise",
        f"The noise in {model.data.outcome_label(output)} is not as modelled: it is smaller where "
        f"{along.place(quietest)} than where {along.place(noisiest)}.",
        remedy,
    )


def _of_classes(
    model: Predictor, output: int, held: HeldOut, candidates: list[Along]
) -> Iterator[Flag]:
    chances = held.means[:, output]
    errors = held.rows.outputs[:, output] - chances
    # One surprise is no pattern, however sure the model was.
    variances = np.maximum(chances * (1 - chances), errors**2 / 4)
    if along := least_even(candidates, errors, variances, _significance(model)):
        yield _missed_pattern(model, output, along, errors)
    # Spiegelhalter's test: the Brier score, less what these probabilities lead one to expect.
    excess = errors @ (1 - 2 * chances)
    spread = np.sqrt(variances @ (1 - 2 * chances) ** 2)
    is_large = abs(excess) > _LEAST_BRIER_EXCESS * len(errors)
    if is_large and 2 * ndtr(-abs(excess) / spread) < _significance(model):
        kind = "sure" if excess > 0 else "cautious"
        label = model.data.outcome_label(output)
        yield Flag("miscalibrated", f"{label} is too {kind} on held-out rows.")


def _of_numbers(
    model: Predictor, output: int, held: HeldOut, candidates: list[Along], figures: list[Statistic]
) -> Iterator[Flag]:
    data = model.data
    label = data.outcome_label(output)
    pit = held.pit[:, output]
    depth = np.abs(pit - 0.5)
    for values, flag in (depth, _uneven_noise), (pit, _missed_pattern):
        centred = values - values.mean()
        variances = np.full(len(pit), values.var())
        if along := least_even(candidates, centred, variances, _significance(model)):
            yield flag(model, output, along, centred)
    if min(_p_of_uniform(pit), _p_of_uniform(2 * depth)) < _significance(model) / 2:
        shares_sigma = model.likelihood.sigma_count == 1 < len(data.target)
        yield Flag(
            "miscalibrated",
            f"The errors of {label} do not have the predicted shape: its 50% intervals cover "
            f"{coverage(pit, 0.5).share:.0%} of held-out rows, and its 95% intervals "
            f"{coverage(pit, 0.95).share:.0%}.",
            "The targets share one σ, so try a model in which each has its own."
            if shares_sigma
            else "",
        )
    if missed := first_missed(figures):
        yield Flag(
            "unmatched-statistic",
            f"The {missed.name} of {label} is {figure(missed.observed)}, but about "
            f"{figure(np.median(missed.replicated))} in replicated data.",
        )


def _p_of_uniform(values: Floats) -> float:
    """Kolmogorov's test."""
    count = len(values)
    gap = np.abs(np.sort(values) - (np.arange(count) + 0.5) / count).max() + 0.5 / count
    return float(kolmogorov(gap * np.sqrt(count)))
